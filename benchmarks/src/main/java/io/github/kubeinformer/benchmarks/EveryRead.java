package io.github.kubeinformer.benchmarks;

import io.fabric8.kubernetes.api.model.Pod;
import io.github.kubeinformer.DerivedView;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.InformerView;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.Subscription;
import io.github.kubeinformer.ViewChange;
import java.io.IOException;
import java.nio.file.Path;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/**
 * Times each public read, wait and stream among batch pods, to find a cost that outgrows its
 * result.
 */
final class EveryRead implements Trial {
  private record Use(String name, Consumer<EveryRead> call) {}

  private static final List<Use> USES =
      List.of(
          new Use("get", on -> on.keep(on.pods.get(on.key).orElseThrow())),
          new Use("keys", on -> on.pods.keys()),
          new Use("keys().contains", on -> on.keep(on.pods.keys().contains(on.key))),
          new Use("list()", on -> on.pods.list()),
          new Use("list(\"absent=x\")", on -> on.pods.list("absent=x")),
          new Use("list(\"absent\")", on -> on.pods.list("absent")),
          new Use("list(namespace, \"absent\")", on -> on.pods.list(on.key.namespace(), "absent")),
          new Use("stream().findFirst", on -> on.keep(on.pods.stream().findFirst())),
          new Use("byIndex of one owner", on -> on.pods.byIndex("owner", on.owner)),
          new Use("status", on -> on.pods.status()),
          new Use("whenSeen", on -> join(on.pods.whenSeen(on.pod, Fork.LONGEST))),
          new Use(
              "whenMatches", on -> join(on.pods.whenMatches(on.pod, any -> true, Fork.LONGEST))),
          new Use(
              "whenPresent",
              on ->
                  join(
                      on.starter
                          .engine
                          .derivations()
                          .whenPresent(() -> on.pods.get(on.key), Fork.LONGEST))),
          new Use("A new view", on -> on.pods.view(EveryRead::nodeOf).close()),
          new Use("A view's get", on -> on.keep(on.view.get(on.key))),
          new Use("A view's size", on -> on.keep(on.view.size())),
          new Use("A view's byIndex", on -> on.view.byIndex("owner", on.owner)),
          new Use("A view's forEach", on -> on.view.forEach((key, node) -> on.keep(node))),
          new Use("A view's changes, until SYNCED", on -> join(synced(on.view.changes()))),
          new Use("A derived view's get", on -> on.keep(on.byPhase.get(on.phase))),
          new Use("A derived view's count", on -> on.keep(on.byPhase.count(on.phase))),
          new Use("A derived view's getAll of most pods", on -> on.byPhase.getAll(on.phase)),
          new Use("A derived view's size", on -> on.keep(on.byKey.size())),
          new Use("A derived view's forEach", on -> on.byKey.forEach((key, node) -> on.keep(node))),
          new Use("A derived view's changes, until SYNCED", on -> join(synced(on.byKey.changes()))),
          new Use("A whole-set handler's call", EveryRead::callWithWholeSet));

  private final Starter starter;
  private final Informer<Pod> pods;
  private final Pod pod;
  private final ResourceKey key;
  private final String owner;
  private final String phase;
  private final InformerView<String> view;
  private final DerivedView<String, String> byPhase;
  private final DerivedView<ResourceKey, String> byKey;

  @SuppressWarnings("UnusedVariable") // It keeps the compiler from dropping a read.
  private volatile @Nullable Object kept;

  /** Takes a kubeconfig. */
  EveryRead(List<String> arguments) {
    starter = new Starter(Path.of(arguments.get(0)));
    pods = starter.synced(InformerSpec.of(Pod.class).inAllNamespaces());
    pod = pods.stream().findFirst().orElseThrow();
    key = ResourceKey.of(pod);
    owner = pod.getMetadata().getOwnerReferences().get(0).getUid();
    phase = pod.getStatus().getPhase();
    view = pods.view(EveryRead::nodeOf);
    byPhase =
        pods.derive("phases", (one, out) -> out.accept(one.getStatus().getPhase(), nodeOf(one)));
    byKey = pods.derive("nodes", (one, out) -> out.accept(ResourceKey.of(one), nodeOf(one)));
    join(byPhase.whenSynced());
    join(byKey.whenSynced());
  }

  static void measure(Size size, Results results) throws IOException {
    for (int count : size.withTenth(20_000)) {
      try (ReplayServer server = new ReplayServer()) {
        server.serve(Kind.PODS, Served.of(Pods.batchJobs(count)));
        try (Fork fork = Fork.trying(EveryRead.class, RealCases.HEAP, server.kubeconfig())) {
          // The first pass warms the JVM up.
          fork.ask("time " + size.seconds() * 20);
          long[] nanos = fork.ask("time " + size.seconds() * 10);
          for (int i = 0; i < nanos.length; i++) {
            results.add(
                "%s among %,d pods, µs".formatted(USES.get(i).name(), count), nanos[i] / 1e3);
          }
        }
      }
    }
  }

  /** Repeats each use for so many milliseconds, and returns the medians. */
  @Override
  public LongStream obey(String command, int millis) {
    return USES.stream()
        .mapToLong(
            use -> {
              List<Double> nanos = new ArrayList<>();
              long end = System.nanoTime() + TimeUnit.MILLISECONDS.toNanos(millis);
              do {
                long began = System.nanoTime();
                use.call().accept(this);
                nanos.add((double) (System.nanoTime() - began));
              } while (System.nanoTime() - end < 0);
              return (long) Results.median(nanos);
            });
  }

  private void keep(@Nullable Object result) {
    kept = result;
  }

  private void callWithWholeSet() {
    Semaphore calls = new Semaphore(0);
    Subscription handler = pods.subscribeAll(all -> calls.release());
    calls.acquireUninterruptibly();
    handler.close();
  }

  private static String nodeOf(Pod pod) {
    return String.valueOf(pod.getSpec().getNodeName());
  }

  private static void join(CompletionStage<?> stage) {
    stage.toCompletableFuture().join();
  }

  private static <K, V> CompletionStage<Void> synced(Flow.Publisher<ViewChange<K, V>> changes) {
    CompletableFuture<Flow.Subscription> subscribed = new CompletableFuture<>();
    CompletableFuture<Void> synced = new CompletableFuture<>();
    changes.subscribe(
        new Flow.Subscriber<>() {
          @Override
          public void onSubscribe(Flow.Subscription subscription) {
            subscribed.complete(subscription);
            subscription.request(Long.MAX_VALUE);
          }

          @Override
          public void onNext(ViewChange<K, V> change) {
            if (change.type() == ViewChange.Type.SYNCED) {
              subscribed.join().cancel();
              synced.complete(null);
            }
          }

          @Override
          public void onError(Throwable failure) {
            synced.completeExceptionally(failure);
          }

          @Override
          public void onComplete() {
            synced.cancel(false);
          }
        });
    return synced;
  }

  @Override
  public void close() {
    starter.close();
  }
}
