package io.github.kubeinformer;

import java.time.Duration;
import java.util.Optional;

/** An immutable snapshot of the status of one handler or reconciler. */
public interface HandlerStatus {

  /** Returns the handler's name, which is {@code bean.method} for an annotated method. */
  String name();

  /** Returns how many objects have an event that is waiting, running or due for another try. */
  int backlog();

  /** Returns how many objects in the backlog failed at their last try. */
  int failing();

  /** Returns how many events were given up. */
  long givenUp();

  /**
   * Tells whether an {@linkplain InformerHandler#everyChange every-change} handler has reached its
   * backlog limit, so that states are being merged.
   */
  boolean overflowing();

  /** Returns how long the oldest running call has taken so far; empty if no call is running. */
  Optional<Duration> longestRunningCall();
}
