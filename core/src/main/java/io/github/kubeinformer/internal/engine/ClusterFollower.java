package io.github.kubeinformer.internal.engine;

import io.github.kubeinformer.internal.informer.Fleet;
import io.github.kubeinformer.internal.informer.Source;
import io.github.kubeinformer.internal.watch.Cluster;
import io.github.kubeinformer.internal.watch.Clusters;
import java.util.List;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * Has fleets follow the clusters, and closes the informers in one that is removed.
 *
 * @param forget takes an informer that has ended out of the engine
 */
record ClusterFollower(
    Supplier<List<Source<?>>> sources,
    Consumer<Source<?>> forget,
    Runnable whenAdded,
    Runnable whenComplete)
    implements Clusters.Follower {
  @Override
  public void added(Cluster cluster) {
    fleets().forEach(fleet -> fleet.add(cluster));
    whenAdded.run();
  }

  /**
   * No fleet has the cluster any more by the time that the closing of its informers causes runs.
   */
  @Override
  public void removed(Cluster cluster) {
    fleets().map(fleet -> fleet.dismiss(cluster)).toList().forEach(Runnable::run);
    for (Source<?> source : sources.get()) {
      if (source.id().cluster().equals(cluster.name())) {
        source.end();
        forget.accept(source);
      }
    }
  }

  @Override
  public void completed() {
    fleets().forEach(Fleet::complete);
    whenComplete.run();
  }

  private Stream<Fleet<?>> fleets() {
    return sources.get().stream().filter(Fleet.class::isInstance).map(source -> (Fleet<?>) source);
  }
}
