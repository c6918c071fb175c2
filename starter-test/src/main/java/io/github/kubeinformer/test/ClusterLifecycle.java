package io.github.kubeinformer.test;

import io.github.kubeinformer.internal.testcluster.TestCluster;
import io.github.kubeinformer.internal.testcluster.TestClusters;
import java.util.List;
import org.springframework.context.SmartLifecycle;

/** Gives up the server while Spring has the context paused, and takes it back empty. */
final class ClusterLifecycle implements SmartLifecycle {
  private final TestClusters clusters;
  private volatile boolean running;

  ClusterLifecycle(TestClusters clusters) {
    this.clusters = clusters;
  }

  @Override
  public void start() {
    for (TestCluster cluster : clusters.all().values()) {
      if (cluster.server().resume()) {
        cluster.clear(List.of());
      }
    }
    running = true;
  }

  @Override
  public void stop() {
    running = false;
    clusters.all().values().forEach(cluster -> cluster.server().pause());
  }

  @Override
  public boolean isRunning() {
    return running;
  }

  /** The first to start, and the last to stop. */
  @Override
  public int getPhase() {
    return Integer.MIN_VALUE;
  }
}
