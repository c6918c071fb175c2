package io.github.kubeinformer.internal.delivery.queue;

import io.github.kubeinformer.internal.support.BackOff;
import java.time.Duration;

/**
 * When failed work is tried again.
 *
 * @param maxAttempts zero for no limit
 */
public record RetryPolicy(BackOff backOff, int maxAttempts) {
  public static final BackOff USUAL =
      new BackOff(Duration.ofMillis(100), Duration.ofMinutes(5), 0.25);

  /** Tells whether it is time to give up after so many failures in a row. */
  boolean isLast(int failures) {
    return maxAttempts > 0 && failures >= maxAttempts;
  }
}
