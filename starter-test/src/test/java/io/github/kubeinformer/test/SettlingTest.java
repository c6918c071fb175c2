package io.github.kubeinformer.test;

import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.github.kubeinformer.HandlerOptions;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.internal.cluster.Clusters;
import io.github.kubeinformer.internal.concurrent.Threads;
import io.github.kubeinformer.internal.embedded.EmbeddedServer;
import io.github.kubeinformer.internal.engine.Engine;
import io.github.kubeinformer.internal.engine.EngineSettings;
import io.github.kubeinformer.internal.engine.TestControls;
import io.github.kubeinformer.internal.testcluster.TestCluster;
import io.github.kubeinformer.internal.testcluster.TestClusters;
import io.github.kubeinformer.internal.watch.WatchLength;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.Semaphore;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

class SettlingTest {
  @AutoClose
  private final TestCluster cluster = new TestCluster(new EmbeddedServer("default"), "default");

  @Test
  void stuckHandlerIsNamedAtTheLimit() {
    Activity activity = new Activity(Threads.create(null, false));
    Engine engine =
        new Engine(
            new Clusters(cluster.client(), activity.threads, WatchLength.DEFAULT),
            activity.threads,
            EngineSettings.NONE,
            event -> {});
    Semaphore never = new Semaphore(0);
    try {
      engine.startCaches();
      engine.startHandlers();
      engine
          .open(InformerSpec.of(ConfigMap.class))
          .subscribe(HandlerOptions.defaults().named("stuck"), event -> never.acquire());
      cluster
          .client()
          .resource(new ConfigMapBuilder().withNewMetadata().withName("a").endMetadata().build())
          .create();
      await().until(never::hasQueuedThreads);
      assertThatThrownBy(
              () ->
                  new Settling(
                          new TestClusters(name -> cluster),
                          activity,
                          () -> Optional.of(new TestControls(engine)))
                      .await(Duration.ofMillis(50)))
          .isInstanceOf(AssertionError.class)
          .hasMessageContaining("Handler 'stuck' is running");
    } finally {
      engine.close();
    }
  }
}
