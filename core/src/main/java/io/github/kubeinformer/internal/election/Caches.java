package io.github.kubeinformer.internal.election;

import io.github.kubeinformer.internal.support.Wait;
import java.util.Optional;
import java.util.function.Consumer;

/**
 * The informers' caches, which must be current before a new leader or a shard's new owner calls a
 * handler.
 */
public interface Caches {

  /**
   * Brings the caches up to this moment. Call with no lock held.
   *
   * @param then receives false if none of the caches that the handlers need can catch up
   */
  void catchUp(Consumer<Boolean> then);

  /** Says what the latest catch-up waits for, or has failed at. Takes no lock. */
  default Optional<Wait> lag() {
    return Optional.empty();
  }

  /** Tells whether a local cache of the handlers has a problem or has not synced. Takes no lock. */
  default boolean isAnyFailing() {
    return false;
  }

  /**
   * Tells whether some work cannot be done here at all: an informer that counts for readiness has
   * failed before its first sync, or calls of an earlier term hold all of a handler's workers.
   * Unlike a failing watch, that does not pass by itself. Takes no lock but the queues'.
   */
  default boolean isDisabled() {
    return false;
  }
}
