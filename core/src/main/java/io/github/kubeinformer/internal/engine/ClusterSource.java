package io.github.kubeinformer.internal.engine;

import io.github.kubeinformer.internal.informer.tracking.Gap;
import java.util.Optional;

/** Adds and removes clusters as an informer's objects change, a moment after each change. */
public interface ClusterSource {

  /** For an application whose clusters come only from its settings and its code. */
  ClusterSource NONE =
      new ClusterSource() {
        @Override
        public Optional<Gap> gap() {
          return Optional.empty();
        }

        @Override
        public void whenApplied(Runnable task) {
          task.run();
        }
      };

  /** Says why the list of clusters may be behind the server. Call with no lock held. */
  Optional<Gap> gap();

  /** Makes a tracked read of the source, which throws, with the cause, until that has synced. */
  default void read() {}

  /** Runs the task once the list of clusters shows all that the informer's cache has now. */
  void whenApplied(Runnable task);
}
