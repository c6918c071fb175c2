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

  /** The two sizes take turns, so that a change in the machine's speed is one for both. */
  static void measure(Size size, Results results) throws IOException {
    int changes = size.pods() / 10;
    try (Population many = new Population(size.pods());
        Population few = new Population(changes)) {
      results.add(
          "%,d owners with three dependencies: heap added per owner, bytes".formatted(many.owners),
          (double) many.reconcile() / many.owners);
      few.reconcile();
      // The early bursts warm the JVMs up.
      for (int burst = -3 * size.seconds(); burst < 5 * size.rounds(); burst++) {
        for (Population population : List.of(many, few)) {
          long cpu = population.change(Math.floorMod(burst * changes, population.owners), changes);
          if (burst >= 0) {
            results.add(
                "CPU of a change that concerns one of %,d owners, µs".formatted(population.owners),
                cpu / 1e3 / changes);
          }
        }
      }
    }
  }

  /** So many owners and ConfigMaps on a server, and a JVM that watches them. */
  private static final class Population implements AutoCloseable {
    private final int owners;
    private final ReplayServer server = new ReplayServer();
    private final Replay configMaps;
    private final Fork fork;

    Population(int owners) throws IOException {
      this.owners = owners;
      server.serve(Kind.SITES, Served.of(Kind.SITES.objects(owners)));
      configMaps = server.serve(Kind.CONFIG_MAPS, Served.of(Kind.CONFIG_MAPS.objects(owners)));
      fork = Fork.trying(DependentsTrial.class, RealCases.HEAP, server.kubeconfig());
    }

    /** Returns the heap that the reconciler adds. */
    long reconcile() throws IOException {
      return fork.ask("reconcile " + owners)[0];
    }

    /** Returns the CPU time from these changes to the end of their runs. */
    long change(int from, int count) throws IOException {
      fork.ask("mark");
      configMaps.update(from, from + count);
      return fork.ask("runs " + count)[0];
    }

    @Override
    public void close() throws IOException {
      try (server) {
        fork.close();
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
      return LongStream.of(Gauges.cpuNanosSince(mark));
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
