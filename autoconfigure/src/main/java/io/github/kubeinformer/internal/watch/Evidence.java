package io.github.kubeinformer.internal.watch;

import java.time.Duration;

/**
 * What speaks for and against one watch's following the server. Times are the timer's nanoseconds.
 *
 * @param provenAt when the cache was last known to follow: by a list, an event or bookmark, or a
 *     watch that the server ended on time
 * @param checkedAt when the server's version was last known not to be behind ours
 * @param strikes watches in a row that were answered, but failed at once
 * @param fruitless watches in a row that lasted a while, and proved nothing
 * @param interrupted the last watch that was open broke
 */
public record Evidence(
    long provenAt, long checkedAt, int strikes, int fruitless, boolean interrupted) {
  /** A watch from a version that the server has lost stays silent, so idleness is checked. */
  private static final Duration PROBE_AFTER_IDLE = Duration.ofSeconds(75);

  static Evidence none(long now) {
    return new Evidence(now, now, 0, 0, false);
  }

  /** Once watches have failed for a while, being open is no longer a sign that one works. */
  boolean isDistrustful() {
    return fruitless >= 2;
  }

  boolean hasWatchesFailing() {
    return strikes > 0 || isDistrustful();
  }

  boolean isProbeDue(long now) {
    return now - checkedAt >= PROBE_AFTER_IDLE.toNanos();
  }

  /** Says nothing about watches. */
  Evidence currentAt(long time) {
    return new Evidence(time, checkedAt, strikes, fruitless, interrupted);
  }

  Evidence provenByWatch(long time) {
    return new Evidence(time, checkedAt, 0, 0, interrupted);
  }

  Evidence checked(long now) {
    return new Evidence(provenAt, now, strikes, fruitless, interrupted);
  }

  Evidence withProbeDue(long now) {
    return checked(now - PROBE_AFTER_IDLE.toNanos());
  }

  Evidence withStrikes(int changed) {
    return new Evidence(provenAt, checkedAt, changed, fruitless, interrupted);
  }

  Evidence withOneMoreFruitless() {
    return new Evidence(provenAt, checkedAt, strikes, fruitless + 1, interrupted);
  }

  Evidence withInterrupted(boolean changed) {
    return new Evidence(provenAt, checkedAt, strikes, fruitless, changed);
  }
}
