package io.github.kubeinformer.test;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.github.kubeinformer.HandlerOptions;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.internal.delivery.HandlerLimits;
import io.github.kubeinformer.internal.election.LeaseSettings;
import io.github.kubeinformer.internal.embedded.EmbeddedServer;
import io.github.kubeinformer.internal.engine.Engine;
import io.github.kubeinformer.internal.engine.EngineSettings;
import io.github.kubeinformer.internal.engine.Inspection;
import io.github.kubeinformer.internal.manifest.Manifest;
import io.github.kubeinformer.internal.support.Threads;
import io.github.kubeinformer.internal.testcluster.TestCluster;
import io.github.kubeinformer.internal.testcluster.TestClusters;
import io.github.kubeinformer.internal.watch.Clusters;
import io.github.kubeinformer.internal.watch.protocol.WatchLength;
import java.time.Duration;
import java.time.InstantSource;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.springframework.core.io.ByteArrayResource;

class SettlingTest {
  /** It holds the leader's Lease, and stands for shards of which it never takes any. */
  private static final String RIVAL =
      """
      apiVersion: coordination.k8s.io/v1
      kind: Lease
      metadata:
        name: shop
        labels: {kubeinformer.github.io/shards-of: shop}
        annotations: {kubeinformer.github.io/shard-count: '32', kubeinformer.github.io/standing: 'true'}
      spec: {holderIdentity: rival, leaseDurationSeconds: 3600}
      """;

  private final TestCluster cluster =
      new TestCluster(new EmbeddedServer("default", InstantSource.system()), "default");
  private final Activity activity = new Activity(Threads.create(null, false));
  private final Engine engine =
      new Engine(
          new Clusters(cluster.client(), activity.threads, WatchLength.DEFAULT),
          activity.threads,
          new EngineSettings(
              "",
              List.of(),
              new LeaseSettings(
                  "shop",
                  "default",
                  Duration.ofHours(1),
                  Duration.ofMinutes(1),
                  Duration.ofSeconds(10),
                  32),
              HandlerLimits.DEFAULTS),
          event -> {});
  private final Settling settling =
      new Settling(
          new TestClusters(name -> cluster), activity, () -> Optional.of(new TestControls(engine)));
  private Informer<ConfigMap> configMaps;

  @BeforeEach
  void start() {
    engine.startCaches();
    engine.startHandlers();
    configMaps = engine.open(InformerSpec.of(ConfigMap.class));
    put(RIVAL);
    settling.await();
  }

  @AfterEach
  void stop() {
    engine.close();
    cluster.close();
  }

  private void put(String manifest) {
    Manifest.read(new ByteArrayResource(manifest.getBytes(UTF_8)))
        .forEach(item -> cluster.put(item.json(), item.model()));
  }

  private void assertNotIdle(String reason) {
    assertThatThrownBy(() -> settling.await(Duration.ofMillis(200)))
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining(reason);
  }

  @Test
  void stuckHandlerIsNamedAtTheLimit() {
    Semaphore never = new Semaphore(0);
    configMaps.subscribe(HandlerOptions.defaults().named("stuck"), event -> never.acquire());
    put("{apiVersion: v1, kind: ConfigMap, metadata: {name: a}}");
    await().until(never::hasQueuedThreads);

    assertNotIdle("Handler 'stuck' is running");
  }

  @Test
  void applicationIsNotIdleUntilItLeads() {
    configMaps.subscribe(HandlerOptions.defaults().leaderOnly(), event -> {});

    assertNotIdle("does not hold its Lease");
  }

  @Test
  void applicationIsNotIdleWhileAShardHasNoOwner() {
    configMaps.subscribe(HandlerOptions.defaults().sharded(), event -> {});
    await().until(() -> new Inspection(engine).shards().orElseThrow().owned() > 0);

    assertNotIdle("does not hold its Lease");
  }
}
