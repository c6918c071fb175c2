package io.github.kubeinformer.internal.support;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Executor;
import java.util.concurrent.ThreadLocalRandom;
import java.util.concurrent.atomic.AtomicBoolean;

/** The engine's only source of time, so that tests can supply their own. */
public interface Timer {

  /** A task that has been scheduled. */
  interface Alarm {
    Alarm NONE = () -> {};

    void cancel();
  }

  /** Returns monotonic time, for durations and deadlines. */
  long nanos();

  /** Returns wall time, for people. */
  Instant now();

  /** Runs a quick task after a delay. */
  Alarm after(Duration delay, Runnable task);

  /**
   * Runs a task in a serial executor after a delay. If the alarm is cancelled from that executor,
   * the task is sure not to run.
   */
  default Alarm after(Duration delay, Executor where, Runnable task) {
    AtomicBoolean cancelled = new AtomicBoolean();
    Runnable unlessCancelled =
        () -> {
          if (!cancelled.get()) {
            task.run();
          }
        };
    Alarm alarm = after(delay, () -> where.execute(unlessCancelled));
    return () -> {
      cancelled.set(true);
      alarm.cancel();
    };
  }

  /** Returns the time that has passed since a reading of {@link #nanos}. */
  default Duration since(long nanos) {
    return Duration.ofNanos(nanos() - nanos);
  }

  /** The same as {@link #between}, but a simulation can seed it. */
  default Duration jitter(Duration least, Duration most) {
    return between(least, most);
  }

  /** Returns a random duration from {@code least} to {@code most}. */
  static Duration between(Duration least, Duration most) {
    return Duration.ofNanos(
        ThreadLocalRandom.current().nextLong(least.toNanos(), most.toNanos() + 1));
  }
}
