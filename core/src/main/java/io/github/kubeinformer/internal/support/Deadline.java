package io.github.kubeinformer.internal.support;

import java.time.Duration;
import java.util.Collections;
import java.util.List;

/**
 * The moment by which calls have to end. A call that is still running is then interrupted, and once
 * the grace has passed too, nothing waits for it.
 *
 * @param at in the timer's nanoseconds
 */
public record Deadline(Timer timer, long at, Duration grace) {
  private static final Duration LONGEST_GRACE = Duration.ofSeconds(2);

  public static Deadline after(Duration limit, Timer timer) {
    return new Deadline(
        timer,
        timer.nanos() + limit.toNanos(),
        Collections.min(List.of(limit.dividedBy(10), LONGEST_GRACE)));
  }

  public static Deadline now(Timer timer) {
    return new Deadline(timer, timer.nanos(), LONGEST_GRACE);
  }

  /** Returns zero once the moment has passed. */
  public Duration left() {
    return Duration.ofNanos(Math.max(0, at - timer.nanos()));
  }
}
