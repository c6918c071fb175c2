package io.github.kubeinformer.test;

import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.manifest.Manifest;
import io.github.kubeinformer.internal.support.Text;
import io.github.kubeinformer.internal.testcluster.Catalog;
import io.github.kubeinformer.internal.testcluster.Kubeconfig;
import io.github.kubeinformer.internal.testcluster.TestCluster;
import io.github.kubeinformer.internal.testcluster.TestClusters;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.scheduling.concurrent.ThreadPoolTaskScheduler;

/** Fills the cluster of a development run, tells kubectl where it is, and collects its garbage. */
final class LocalRun implements SmartInitializingSingleton, AutoCloseable {
  private static final Logger log = LoggerFactory.getLogger(LocalRun.class);
  private static final Duration PERIOD = Duration.ofMillis(500);
  private static final Set<String> FIRST = Set.of(Catalog.CRDS.kind(), Catalog.NAMESPACES.kind());

  record Plan(List<String> manifests, Path kubeconfig) {}

  private final TestClusters clusters;
  private final Kubeconfig kubeconfig;
  private final ThreadPoolTaskScheduler upkeep = new ThreadPoolTaskScheduler();
  private List<Manifest.Item> unapplied;

  LocalRun(TestClusters clusters, List<Manifest.Item> manifests, Path kubeconfig) {
    this.clusters = clusters;
    this.unapplied = manifests;
    this.kubeconfig = new Kubeconfig(kubeconfig);
  }

  /** Call once the server knows the informers' resources, and before any informer lists them. */
  void fill() {
    TestCluster own = clusters.get(ObjectId.LOCAL);
    unapplied.stream()
        .sorted(Comparator.comparing(item -> !FIRST.contains(item.json().path("kind").asString())))
        .forEach(item -> own.put(item.json(), item.model()));
    unapplied = List.of();
  }

  @Override
  @SuppressWarnings("FutureReturnValueIgnored") // The scheduler logs a failure, and carries on.
  public void afterSingletonsInstantiated() {
    // Nothing has called this yet if informers are switched off.
    fill();
    kubeconfig.write(clusters.all());
    log.info(
        "Running on an embedded cluster. For kubectl, set KUBECONFIG to {}",
        Text.printable(kubeconfig));
    upkeep.setThreadNamePrefix("embedded-cluster-");
    upkeep.setDaemon(true);
    upkeep.setWaitForTasksToCompleteOnShutdown(true);
    upkeep.setAwaitTerminationSeconds(10);
    upkeep.initialize();
    upkeep.scheduleWithFixedDelay(
        () -> {
          kubeconfig.write(clusters.all());
          clusters.each(TestCluster::collect);
        },
        PERIOD);
  }

  @Override
  public void close() throws IOException {
    upkeep.shutdown();
    kubeconfig.delete();
  }
}
