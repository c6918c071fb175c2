package io.github.kubeinformer.benchmarks;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.Reconciler;
import io.github.kubeinformer.ReconcilerOptions;
import io.github.kubeinformer.Reconciliation;
import io.github.kubeinformer.internal.engine.EngineSettings;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.stream.LongStream;
import java.util.stream.Stream;

/** The CPU of each kind of write, for one owner with few children and one with many. */
final class EveryWrite implements Trial {
  /** Each is one run, which writes once for each child. They follow each other in this order. */
  private enum Step {
    CREATE("apply that creates"),
    KEEP("apply that changes nothing, and prune"),
    CHANGE("apply that changes"),
    EDIT("edit"),
    DELETE("delete"),
    CREATE_AGAIN("apply that creates again"),
    PRUNE("prune that deletes"),
    STATUS("updateStatus");

    final String title;

    Step(String title) {
      this.title = title;
    }
  }

  private final Starter starter;
  private final Informer<Site> sites;
  private final Informer<ConfigMap> children;
  private final BlockingQueue<Reconciler<Site>> due = new LinkedBlockingQueue<>();

  /** Takes a kubeconfig, and a namespace with one site. */
  EveryWrite(List<String> arguments) {
    starter =
        new Starter(
            Starter.ownClient(Path.of(arguments.get(0)), new RequestCount("")),
            EngineSettings.NONE);
    sites = starter.synced(InformerSpec.of(Site.class).inNamespaces(arguments.get(1)));
    children = starter.synced(InformerSpec.of(ConfigMap.class).inNamespaces(arguments.get(1)));
    sites.reconcile(
        ReconcilerOptions.defaults().onEveryReplica(),
        (site, run) -> {
          Reconciler<Site> step = due.poll();
          if (step != null) {
            step.reconcile(site, run);
          }
        });
  }

  static void measure(RealServer server, Size size, Results results) throws IOException {
    String namespace = "every-write";
    server.fill(namespace, Kind.SITES, 1);
    try (Fork fork =
        Fork.tryingOn(
            Fork.CLASS_PATH,
            EveryWrite.class,
            Fork.smallFlags(RealCases.HEAP),
            server.kubeconfig(),
            namespace)) {
      // The first pass warms the JVM up.
      fork.ask("write " + size.orFew(200));
      for (int count : size.withTenth(1_000)) {
        long[] cpu = fork.ask("write " + count);
        Step[] steps = Step.values();
        for (int i = 0; i < steps.length; i++) {
          results.add(
              "CPU of one %s, in a run with %,d, µs".formatted(steps[i].title, count),
              cpu[i] / 1e3 / count);
        }
      }
    }
  }

  @Override
  public LongStream obey(String command, int count) {
    return Stream.of(Step.values())
        .mapToLong(
            step -> {
              CompletableFuture<Void> done = new CompletableFuture<>();
              Map<Long, Long> mark = Gauges.cpuNanosByThread();
              due.add(
                  (site, run) -> {
                    try {
                      take(step, count, site, run);
                      done.complete(null);
                    } catch (RuntimeException failed) {
                      done.completeExceptionally(failed);
                    }
                  });
              sites.keys().forEach(sites::requestReconcile);
              done.join();
              return Gauges.cpuNanosSince(mark);
            });
  }

  private void take(Step step, int count, Site site, Reconciliation run) {
    switch (step) {
      case CREATE, CREATE_AGAIN -> apply(count, "first", run);
      case KEEP -> {
        apply(count, "first", run);
        run.prune(ConfigMap.class);
      }
      case CHANGE -> apply(count, "second", run);
      case EDIT ->
          children
              .list()
              .forEach(child -> run.edit(child, copy -> copy.getData().put("more", "text")));
      case DELETE -> children.list().forEach(run::delete);
      case PRUNE -> run.prune(ConfigMap.class);
      case STATUS -> {
        for (int i = 0; i < count; i++) {
          site.setStatus(new Site.Status(i, "among " + count));
          run.updateStatus(site);
        }
      }
    }
  }

  private static void apply(int count, String text, Reconciliation run) {
    for (int i = 0; i < count; i++) {
      run.apply(
          new ConfigMapBuilder()
              .withNewMetadata()
              .withName("child-" + i)
              .endMetadata()
              .addToData("text", text)
              .build());
    }
  }

  @Override
  public void close() {
    starter.close();
  }
}
