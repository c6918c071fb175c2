package io.github.kubeinformer;

import java.time.Duration;
import java.util.Optional;

/** An immutable snapshot of one handler's condition. */
public interface HandlerStatus {

  /** Returns the handler's name: {@code bean.method} for an annotated one. */
  String name();

  /** Returns how many objects have an event that is waiting, running or due for another try. */
  int backlog();

  /** Returns how many of those failed at their last try. */
  int failing();

  /** Returns how many events were given up. */
  long givenUp();

  /**
   * Tells whether an every-change handler has reached its backlog's limit, so that states merge.
   */
  boolean overflowing();

  /** Returns for how long the oldest running call has run; empty if there is none. */
  Optional<Duration> longestRunningCall();
}
