package io.github.kubeinformer.testing;

import io.github.kubeinformer.internal.support.Threads;
import io.github.kubeinformer.internal.support.Timer;
import java.time.Duration;
import java.time.Instant;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Real time that a test can move ahead instead of waiting. Unlike a virtual timer it keeps running,
 * as an application needs that talks to a real server. Thread-safe.
 */
public final class SkippingTimer implements Timer {

  private final class Task {
    final long began = nanos();
    final Duration delay;
    final Runnable action;

    Task(Duration delay, Runnable action) {
      this.delay = delay;
      this.action = action;
    }
  }

  private final Threads real = Threads.create(getClass().getClassLoader(), false);
  private final Map<Task, Alarm> waiting = new HashMap<>();
  private volatile long skipped;

  /** Returns the bean that puts one application on this timer. */
  public Threads threads() {
    return new Threads(this, real.engine(), real.handlers(), real.closer());
  }

  public synchronized void skip(Duration period) {
    skipped += period.toNanos();
    for (Task task : List.copyOf(waiting.keySet())) {
      cancel(task);
      schedule(task);
    }
  }

  @Override
  public long nanos() {
    return real.timer().nanos() + skipped;
  }

  @Override
  public Instant now() {
    return real.timer().now().plusNanos(skipped);
  }

  @Override
  public Alarm after(Duration delay, Runnable action) {
    Task task = new Task(delay, action);
    schedule(task);
    return () -> cancel(task);
  }

  private synchronized void schedule(Task task) {
    Runnable once =
        () -> {
          if (cancel(task)) {
            task.action.run();
          }
        };
    waiting.put(task, real.timer().after(task.delay.minus(since(task.began)), once));
  }

  /** Returns whether the task was still waiting. */
  private synchronized boolean cancel(Task task) {
    Alarm alarm = waiting.remove(task);
    if (alarm != null) {
      alarm.cancel();
    }
    return alarm != null;
  }
}
