package io.github.kubeinformer.internal.informer.tracking;

import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.store.StoredObject;
import java.util.Optional;

/**
 * What a call reads from: an informer's cache, a list of informers, or a derived view. Thread-safe.
 */
public interface ReadSource {

  DependencyIndex dependents();

  /** Says why a read that is made now could be incomplete. Call with no lock held. */
  default Optional<Gap> gapIn(Read read) {
    return Optional.empty();
  }

  /** Returns the object that a read would give now. */
  default Optional<StoredObject> find(ResourceKey key) {
    return Optional.empty();
  }

  /** Tells whether {@link #gapIn} could find a gap in any read just now. */
  default boolean mayHaveGaps() {
    return true;
  }

  default boolean isClosed() {
    return false;
  }

  /** Starts what fills this, if that has not been started. Call with no lock held. */
  default void start() {}

  /**
   * Returns once the dependents have been told of every change that the caches hold by now. Call
   * with no lock held.
   *
   * @throws InformerNotSyncedException if a derived view makes no progress
   */
  default void awaitTold() {}

  /** A source that is computed from the caches, and so may lag behind them. */
  interface Derived extends ReadSource {
    /** Says that work is queued, if it is. This is for a read that may not wait for that work. */
    Optional<Gap> backlog();
  }
}
