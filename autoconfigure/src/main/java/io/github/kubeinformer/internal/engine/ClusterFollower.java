package io.github.kubeinformer.internal.engine;

import io.github.kubeinformer.internal.cluster.Cluster;
import io.github.kubeinformer.internal.cluster.Clusters;
import io.github.kubeinformer.internal.informer.Fleet;
import io.github.kubeinformer.internal.informer.Source;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;

/**
 * Has fleets follow the clusters, and closes the informers in one that is removed.
 *
 * @param forget takes an informer that has ended out of the engine
 */
record ClusterFollower(Supplier<List<Source<?>>> sources, Consumer<Source<?>> forget)
    implements Clusters.Follower {
  @Override
  public void added(Cluster cluster) {
    for (Source<?> source : sources.get()) {
      if (source instanceof Fleet<?> fleet) {
        fleet.add(cluster);
      }
    }
  }

  @Override
  public void removed(Cluster cluster) {
    for (Source<?> source : sources.get()) {
      if (source instanceof Fleet<?> fleet) {
        fleet.remove(cluster);
      } else if (source.id().cluster().equals(cluster.name())) {
        source.end();
        forget.accept(source);
      }
    }
  }

  @Override
  public void completed() {
    for (Source<?> source : sources.get()) {
      if (source instanceof Fleet<?> fleet) {
        fleet.complete();
      }
    }
  }
}
