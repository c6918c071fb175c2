package io.github.kubeinformer.internal.reconcile;

import io.github.kubeinformer.internal.support.BackOff;
import java.time.Duration;

/**
 * Tells an object that keeps causing its own runs, and slows it. A cause that the run brought about
 * comes at once, and then no other; changes from elsewhere go on coming while the object waits.
 * Times are the timer's nanoseconds. Confined to its delivery's lock.
 */
final class LoopGuard {
  private static final long ECHO = Duration.ofMillis(200).toNanos();
  private static final int FREE_RUNS = 30;

  /** By now it has waited for longer than an echo takes, more than once. */
  private static final int SURE_AT = FREE_RUNS + 3;

  private static final BackOff DELAYS =
      new BackOff(Duration.ofMillis(100), Duration.ofSeconds(2), 0);

  private long lastEnd;
  private int streak;
  private boolean running;
  private boolean echoed;

  /** A suspect is one that the object's own run could have brought about. */
  void caused(boolean suspect, long now) {
    if (running || now - lastEnd <= ECHO) {
      echoed |= suspect;
    } else {
      reset();
    }
  }

  void reset() {
    streak = 0;
    echoed = false;
  }

  /** Returns for how much longer the next run is held, which may be zero or less. */
  Duration hold(long now) {
    return isSlowed()
        ? DELAYS.after(streak - FREE_RUNS + 1).minusNanos(now - lastEnd)
        : Duration.ZERO;
  }

  boolean isSlowed() {
    return echoed && streak >= FREE_RUNS;
  }

  /** Returns whether it is now sure that this is a loop. */
  boolean runBegins() {
    streak = echoed ? streak + 1 : 0;
    echoed = false;
    running = true;
    return streak > SURE_AT;
  }

  void runEnded(long now) {
    running = false;
    lastEnd = now;
  }
}
