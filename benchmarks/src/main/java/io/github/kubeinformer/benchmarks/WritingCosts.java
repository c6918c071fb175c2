package io.github.kubeinformer.benchmarks;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.github.kubeinformer.HandlerStatus;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.Reconciler;
import io.github.kubeinformer.ReconcilerOptions;
import io.github.kubeinformer.internal.engine.EngineSettings;
import java.nio.file.Path;
import java.time.Duration;
import java.util.IntSummaryStatistics;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.LongStream;
import org.springframework.util.Assert;

/** The reconcilers that {@link CostCases} measures against a real API server. */
final class WritingCosts implements Trial {
  static final Duration PATIENCE = Duration.ofSeconds(110);

  private static final ReconcilerOptions OPTIONS = ReconcilerOptions.defaults().onEveryReplica();
  private static final String CHILD = "child-";
  private static final String WIDGET =
      """
      apiVersion: acme.test/v1
      kind: Widget
      metadata: {name: %s}
      spec: {weight: 1.0}
      """;
  private static final String SERVICE =
      """
      apiVersion: v1
      kind: Service
      metadata: {name: %s}
      spec: {ports: [{name: tcp, port: 53}, {name: udp, port: 53, protocol: UDP}]}
      """;

  private final RequestCount childRequests = new RequestCount("/" + CHILD);
  private final Map<String, Integer> runs = new ConcurrentHashMap<>();
  private final AtomicLong lastRun = new AtomicLong();
  private final Starter starter;
  private final String namespace;
  private final Informer<Site> sites;

  /** Takes a kubeconfig and a namespace. */
  WritingCosts(List<String> arguments) {
    starter =
        new Starter(
            childRequests.addTo(Starter.ownClient(Path.of(arguments.get(0)))), EngineSettings.NONE);
    namespace = arguments.get(1);
    sites = starter.synced(InformerSpec.of(Site.class).inNamespaces(namespace));
  }

  @Override
  public LongStream obey(String command, int count) throws InterruptedException {
    return switch (command) {
      case "list" -> listOwnKind(count);
      case "children" -> applyChildren(count);
      case "large" -> applyLargeChildren(count);
      default -> throw new IllegalArgumentException(command);
    };
  }

  /** Returns all runs, the most of one owner, and the time. */
  private LongStream listOwnKind(int owners) throws InterruptedException {
    long nanos =
        settle(
            owners,
            (site, run) -> {
              site.setStatus(
                  new Site.Status(
                      site.getMetadata().getGeneration(), "one of " + sites.list().size()));
              run.updateStatus(site);
            });
    IntSummaryStatistics counts =
        runs.values().stream().mapToInt(count -> count).summaryStatistics();
    return LongStream.of(counts.getSum(), counts.getMax(), nanos);
  }

  /** Returns how many requests named a child. */
  private LongStream applyChildren(int owners) throws InterruptedException {
    starter.synced(InformerSpec.of("widgets.v1.acme.test").inNamespaces(namespace));
    starter.synced(InformerSpec.of(Service.class).inNamespaces(namespace));
    KubernetesSerialization yaml = new KubernetesSerialization();
    settle(
        owners,
        (site, run) -> {
          for (String child : List.of(WIDGET, SERVICE)) {
            run.apply(
                yaml.<HasMetadata>unmarshal(child.formatted(CHILD + site.getMetadata().getName())));
          }
        });
    return LongStream.of(childRequests.sent());
  }

  /** Returns the time of the first run, and the live heap at its end. */
  private LongStream applyLargeChildren(int children) throws InterruptedException {
    starter.synced(InformerSpec.of(ConfigMap.class).inNamespaces(namespace));
    CompletableFuture<LongStream> first = new CompletableFuture<>();
    // The text compresses well, since the cache alone would otherwise fill the heap.
    String text = "x".repeat(900_000);
    settle(
        1,
        (site, run) -> {
          long began = System.nanoTime();
          for (int i = 0; i < children; i++) {
            run.apply(
                new ConfigMapBuilder()
                    .withNewMetadata()
                    .withName(CHILD + i)
                    .endMetadata()
                    .addToData("text", text)
                    .build());
          }
          first.complete(LongStream.of(System.nanoTime() - began, Gauges.liveHeap()));
        });
    return first.join();
  }

  /** Returns the time until the last run ended, after which none has come for half a second. */
  private long settle(int owners, Reconciler<Site> reconciler) throws InterruptedException {
    long began = System.nanoTime();
    sites.reconcile(
        OPTIONS,
        (site, run) -> {
          reconciler.reconcile(site, run);
          lastRun.set(System.nanoTime());
          runs.merge(site.getMetadata().getName(), 1, Integer::sum);
        });
    while (System.nanoTime() - began < PATIENCE.toNanos()
        && !(runs.size() == owners && isQuiet())) {
      TimeUnit.MILLISECONDS.sleep(100);
    }
    Assert.state(runs.size() == owners, "Some owners have had no successful run.");
    return lastRun.get() - began;
  }

  private boolean isQuiet() {
    HandlerStatus status = sites.status().handlers().get(0);
    return status.backlog() == 0
        && status.longestRunningCall().isEmpty()
        && System.nanoTime() - lastRun.get() > TimeUnit.MILLISECONDS.toNanos(500);
  }

  @Override
  public void close() {
    starter.close();
  }
}
