package io.github.kubeinformer.internal.delivery.queue;

import io.github.kubeinformer.internal.support.BackOff;
import java.time.Duration;
import java.util.Optional;

/**
 * When failed work is tried again.
 *
 * @param maxAttempts zero for no limit
 */
public record RetryPolicy(BackOff backOff, int maxAttempts) {
  public static final BackOff USUAL =
      new BackOff(Duration.ofMillis(100), Duration.ofMinutes(5), 0.25);

  /** Returns the wait after so many failures in a row, or nothing if it is time to give up. */
  Optional<Duration> after(int failures) {
    return failures == maxAttempts ? Optional.empty() : Optional.of(backOff.after(failures));
  }
}
