package io.github.kubeinformer.benchmarks;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.ReconcilerOptions;
import io.github.kubeinformer.ResourceKey;
import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.stream.LongStream;
import org.springframework.util.Assert;

/**
 * A reconciler whose every object has three dependencies of its own on ConfigMaps: by key, by
 * selector and by index.
 */
final class DependentsTrial implements Trial {

  private final Starter starter;
  private final Informer<Site> sites;
  private final Informer<ConfigMap> configMaps;
  private final Semaphore runs = new Semaphore(0);
  private Map<Long, Long> mark = Map.of();

  /** Takes a kubeconfig. */
  DependentsTrial(List<String> arguments) {
    starter = new Starter(Path.of(arguments.get(0)));
    sites = starter.synced(InformerSpec.of(Site.class).inAllNamespaces());
    configMaps = starter.synced(InformerSpec.of(ConfigMap.class).inAllNamespaces());
  }

  static void measure(Size size, Results results) throws IOException {
    int changes = size.pods() / 10;
    for (int owners : List.of(size.pods(), changes)) {
      try (ReplayServer server = new ReplayServer()) {
        server.serve(Kind.SITES, Served.of(Kind.SITES.objects(owners)));
        Replay configMaps =
            server.serve(Kind.CONFIG_MAPS, Served.of(Kind.CONFIG_MAPS.objects(owners)));
        try (Fork fork = Fork.trying(DependentsTrial.class, RealCases.HEAP, server.kubeconfig())) {
          long heap = fork.ask("reconcile " + owners)[0];
          if (owners == size.pods()) {
            results.add(
                "%,d owners with three dependencies: heap added per owner, bytes".formatted(owners),
                (double) heap / owners);
          }
          // The early bursts warm the JVM up.
          for (int burst = -3 * size.seconds(); burst < 3 * size.rounds(); burst++) {
            int from = Math.floorMod(burst * changes, owners);
            fork.ask("mark");
            configMaps.update(from, from + changes);
            long cpu = fork.ask("runs " + changes)[0];
            if (burst >= 0) {
              results.add(
                  "CPU of a change that concerns one of %,d owners, µs".formatted(owners),
                  cpu / 1e3 / changes);
            }
          }
        }
      }
    }
  }

  @Override
  public LongStream obey(String command, int count) throws InterruptedException {
    if (command.equals("mark")) {
      mark = Gauges.cpuNanosByThread();
      return LongStream.empty();
    } else if (command.equals("runs")) {
      runs.acquire(count);
      Assert.state(runs.availablePermits() == 0, "A change caused more than one run.");
      return LongStream.of(
          Gauges.cpuNanosByThread().entrySet().stream()
              .mapToLong(
                  thread -> Math.max(0, thread.getValue() - mark.getOrDefault(thread.getKey(), 0L)))
              .sum());
    }
    // The indexes are the informer's, so they are built before counting.
    read(sites.stream().findAny().orElseThrow());
    long heap = Gauges.liveHeap();
    sites.reconcile(
        ReconcilerOptions.defaults().onEveryReplica(),
        (site, run) -> {
          read(site);
          runs.release();
        });
    runs.acquire(count);
    return LongStream.of(Gauges.liveHeap() - heap);
  }

  /** Only the first read finds anything, so that a change of a ConfigMap concerns one of them. */
  private void read(Site site) {
    ObjectMeta metadata = site.getMetadata();
    configMaps.get(ResourceKey.of(site));
    configMaps.list("site=" + metadata.getName());
    configMaps.byIndex("owner", metadata.getUid());
  }

  @Override
  public void close() {
    starter.close();
  }
}
