package io.github.kubeinformer.internal.informer;

import io.github.kubeinformer.internal.client.resource.ResourceName;
import io.github.kubeinformer.internal.watch.Cluster;
import io.github.kubeinformer.internal.watch.ResourceLocator;
import org.jspecify.annotations.Nullable;

/** Keeps asking discovery about one resource while that is needed. Confined to the control lock. */
final class ResourceSearch {
  private final Cluster cluster;
  private final ResourceName name;
  private final Runnable observer;
  private @Nullable ResourceLocator locator;

  /** The observer runs, with no lock held, after each look. */
  ResourceSearch(Cluster cluster, ResourceName name, Runnable observer) {
    this.cluster = cluster;
    this.name = name;
    this.observer = observer;
  }

  ResourceLocator.Finding finding() {
    return locator == null ? ResourceLocator.Finding.NONE : locator.finding();
  }

  /** Starts or stops. It also stops while the cluster's watches are paused. */
  void setNeeded(boolean needed) {
    boolean runs = needed && !cluster.watches().isPaused();
    if (runs && locator == null) {
      locator = cluster.locate(name, observer);
    } else if (!runs && locator != null) {
      locator.stop();
      locator = null;
    }
  }

  void hurry() {
    if (locator != null) {
      locator.hurry();
    }
  }
}
