package io.github.kubeinformer.test;

import io.github.kubeinformer.internal.testcluster.TestCluster;
import java.util.List;
import org.springframework.context.SmartLifecycle;

/** Gives up the server while Spring has the context paused, and takes it back empty. */
final class ClusterLifecycle implements SmartLifecycle {
  private final TestCluster cluster;
  private volatile boolean running;

  ClusterLifecycle(TestCluster cluster) {
    this.cluster = cluster;
  }

  @Override
  public void start() {
    if (cluster.server().resume()) {
      cluster.clear(List.of());
    }
    running = true;
  }

  @Override
  public void stop() {
    running = false;
    cluster.server().pause();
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
