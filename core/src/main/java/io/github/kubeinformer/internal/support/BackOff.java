package io.github.kubeinformer.internal.support;

import java.time.Duration;

/**
 * Exponential back-off: the delay doubles with each failure.
 *
 * @param jitter the share by which a wait may differ either way, within the two bounds
 */
public record BackOff(Duration first, Duration longest, double jitter) {
  /** Returns the wait after so many failures in a row, from 1. */
  public Duration after(int failures) {
    double usual =
        Math.min((double) longest.toNanos(), Math.scalb((double) first.toNanos(), failures - 1));
    return Timer.between(
        Duration.ofNanos(Math.max(first.toNanos(), (long) (usual * (1 - jitter)))),
        Duration.ofNanos(Math.min(longest.toNanos(), (long) (usual * (1 + jitter)))));
  }
}
