package io.github.kubeinformer.internal.watch.protocol;

import java.time.Duration;
import java.util.OptionalLong;

/**
 * The evidence on whether one watch's cache still follows the server. Times are the timer's
 * nanoseconds.
 *
 * @param provenAt when the cache was last known to be current: by a list, an event or bookmark, or
 *     a watch that the server ended on time
 * @param checkedAt when the server's version was last known not to be behind ours
 * @param strikes watches in a row that were answered, but failed at once
 * @param fruitless watches in a row that lasted a while, and proved nothing
 * @param interrupted whether the last watch that was open broke
 * @param awaySince when contact with the server was lost; empty again once the gap has proved brief
 *     or a list has been applied
 */
public record Evidence(
    long provenAt,
    long checkedAt,
    int strikes,
    int fruitless,
    boolean interrupted,
    OptionalLong awaySince) {
  /** Restoring etcd and starting an API server on it takes longer than this. */
  private static final Duration SHORTEST_RESTORE = Duration.ofSeconds(3);

  /** A watch from a version that the server has lost stays silent, so idleness is checked. */
  private static final Duration PROBE_AFTER_IDLE = Duration.ofSeconds(75);

  static Evidence none(long now) {
    return new Evidence(now, now, 0, 0, false, OptionalLong.empty());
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

  /**
   * Notes that the cache was current at this time, without clearing the counts of failed watches.
   */
  Evidence currentAt(long time) {
    return new Evidence(time, checkedAt, strikes, fruitless, interrupted, awaySince);
  }

  Evidence provenByWatch(long time) {
    return new Evidence(time, checkedAt, 0, 0, interrupted, awaySince);
  }

  Evidence checked(long now) {
    return new Evidence(provenAt, now, strikes, fruitless, interrupted, awaySince);
  }

  Evidence withProbeDue(long now) {
    return checked(now - PROBE_AFTER_IDLE.toNanos());
  }

  Evidence withStrikes(int changed) {
    return new Evidence(provenAt, checkedAt, changed, fruitless, interrupted, awaySince);
  }

  Evidence withOneMoreFruitless() {
    return new Evidence(provenAt, checkedAt, strikes, fruitless + 1, interrupted, awaySince);
  }

  Evidence withInterrupted(boolean changed) {
    return new Evidence(provenAt, checkedAt, strikes, fruitless, changed, awaySince);
  }

  /**
   * Tells whether etcd may have been restored unseen. Once the new history has passed our version,
   * no request but a list can tell it from the old one.
   */
  boolean isHistoryInDoubt() {
    return awaySince.isPresent();
  }

  Evidence awayFrom(long time) {
    return withAway(OptionalLong.of(awaySince.orElse(time)));
  }

  /**
   * Notes an answer from the server. That rules out a restore of etcd only if the gap before it was
   * brief.
   */
  Evidence answered(long now) {
    return now - awaySince.orElse(now) < SHORTEST_RESTORE.toNanos() ? listed() : this;
  }

  Evidence listed() {
    return withAway(OptionalLong.empty());
  }

  private Evidence withAway(OptionalLong changed) {
    return new Evidence(provenAt, checkedAt, strikes, fruitless, interrupted, changed);
  }
}
