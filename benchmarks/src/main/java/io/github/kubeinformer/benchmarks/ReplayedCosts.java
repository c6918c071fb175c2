package io.github.kubeinformer.benchmarks;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.github.kubeinformer.HandlerOptions;
import io.github.kubeinformer.HandlerStatus;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.ReconcilerOptions;
import io.github.kubeinformer.internal.delivery.HandlerLimits;
import io.github.kubeinformer.internal.election.LeaseSettings;
import io.github.kubeinformer.internal.engine.Engine;
import io.github.kubeinformer.internal.engine.EngineSettings;
import java.nio.file.Path;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.concurrent.BlockingQueue;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.Semaphore;
import java.util.concurrent.TimeUnit;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/**
 * The reconcilers and the handler that {@link CostCases} measures against a {@link ReplayServer}.
 */
final class ReplayedCosts implements Trial {
  static final String NAMESPACE = "team-0";
  static final String SHARED = "shared";
  static final int RUN_MILLIS = 10;
  static final int CONCURRENCY = 4;

  private static final ReconcilerOptions OPTIONS =
      ReconcilerOptions.defaults().onEveryReplica().withConcurrency(CONCURRENCY);
  private static final InformerSpec<Site> SITES = InformerSpec.of(Site.class).inAllNamespaces();
  private static final InformerSpec<ConfigMap> CONFIG_MAPS =
      InformerSpec.of(ConfigMap.class).inAllNamespaces();

  private final List<String> kubeconfigs;
  private final Semaphore runs = new Semaphore(0);
  private final Semaphore writing = new Semaphore(0);

  /** When the runs began whose wait is measured. */
  private final BlockingQueue<Long> started = new LinkedBlockingQueue<>();

  private final CountDownLatch closed = new CountDownLatch(1);
  private final Deque<Runnable> closing = new ArrayDeque<>();
  private Map<Long, Long> mark = Map.of();
  private @Nullable Informer<ConfigMap> limited;

  /** Takes a kubeconfig, and for a fleet also that of the slow cluster. */
  ReplayedCosts(List<String> kubeconfigs) {
    this.kubeconfigs = kubeconfigs;
  }

  @Override
  public LongStream obey(String command, int count) throws InterruptedException {
    switch (command) {
      case "select" -> selectOwnPage();
      case "share" -> readShared("object-" + count);
      case "fleet" -> writeInSlowCluster();
      case "limit" ->
          limited =
              start(new HandlerLimits(HandlerLimits.DEFAULTS.retry(), count * 1024L))
                  .synced(CONFIG_MAPS);
      case "block" -> blockHandler();
      case "runs" -> runs.acquire(count);
      case "writing" -> writing.acquire(count);
      case "mark" -> mark = Gauges.cpuNanosByThread();
      case "started" -> {
        return LongStream.of(started.take());
      }
      case "cpu" -> {
        runs.acquire();
        Assert.state(runs.availablePermits() == 0, "An unselected change caused a run.");
        return LongStream.of(Gauges.cpuNanosSince(mark));
      }
      case "heap" -> {
        return heapAt(count);
      }
      default -> throw new IllegalArgumentException(command);
    }
    return LongStream.empty();
  }

  private void selectOwnPage() {
    Starter starter = start(HandlerLimits.DEFAULTS);
    Informer<ConfigMap> configMaps = starter.synced(CONFIG_MAPS);
    starter
        .synced(SITES)
        .reconcile(
            OPTIONS,
            (site, run) -> {
              configMaps.list("app=web,site=" + site.getMetadata().getName());
              runs.release();
            });
  }

  /** Runs take no time until the shared object exists. */
  private void readShared(String newcomer) {
    Starter starter = start(HandlerLimits.DEFAULTS);
    Informer<ConfigMap> configMaps = starter.synced(CONFIG_MAPS);
    starter
        .synced(SITES)
        .reconcile(
            OPTIONS,
            (site, run) -> {
              if (site.getMetadata().getName().equals(newcomer)) {
                started.add(System.nanoTime());
                return;
              }
              if (configMaps.get(NAMESPACE, SHARED).isPresent()) {
                TimeUnit.MILLISECONDS.sleep(RUN_MILLIS);
              }
              runs.release();
            });
  }

  private void writeInSlowCluster() {
    KubernetesClient slow = Starter.ownClient(Path.of(kubeconfigs.get(1))).build();
    closing.push(slow::close);
    Engine engine = start(HandlerLimits.DEFAULTS).engine;
    engine.clusters().add("slow", slow);
    engine
        .openFleet(SITES, "local", "slow")
        .reconcile(
            OPTIONS,
            (site, run) -> {
              if (run.cluster().equals("local")) {
                started.add(System.nanoTime());
              } else if (site.getStatus() == null) {
                writing.release();
                site.setStatus(new Site.Status(1, ""));
                run.updateStatus(site);
                runs.release();
              }
            });
  }

  private void blockHandler() throws InterruptedException {
    requireNonNull(limited)
        .subscribe(
            HandlerOptions.defaults().everyChange(),
            event -> {
              runs.release();
              closed.await();
            });
    runs.acquire();
  }

  /** Waits for this version. Returns the live heap, and 1 if the backlog is full. */
  private LongStream heapAt(int version) throws InterruptedException {
    Informer<ConfigMap> informer = requireNonNull(limited);
    while (Long.parseLong(
            informer.get(NAMESPACE, SHARED).orElseThrow().getMetadata().getResourceVersion())
        < version) {
      TimeUnit.MILLISECONDS.sleep(100);
    }
    return LongStream.of(
        Gauges.liveHeap(),
        informer.status().handlers().stream().filter(HandlerStatus::overflowing).count());
  }

  private Starter start(HandlerLimits limits) {
    Starter starter =
        new Starter(
            Starter.ownClient(Path.of(kubeconfigs.get(0))).build(),
            new EngineSettings("", List.of(), LeaseSettings.DEFAULTS, limits));
    closing.push(starter::close);
    return starter;
  }

  @Override
  public void close() {
    closed.countDown();
    closing.forEach(Runnable::run);
  }
}
