package io.github.kubeinformer.internal.support;

import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.Optional;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;

/** Time that moves only when a test says so. Thread-safe. */
public final class VirtualTimer implements Timer {

  private record Task(long due, long order, Runnable action) {}

  private final TreeSet<Task> tasks =
      new TreeSet<>(Comparator.comparingLong(Task::due).thenComparingLong(Task::order));
  private long now;
  private long order;

  @Override
  public synchronized long nanos() {
    return now;
  }

  @Override
  public Instant now() {
    return Instant.EPOCH.plusNanos(nanos());
  }

  @Override
  public Alarm after(Duration delay, Runnable action) {
    if (delay.isNegative() || delay.isZero()) {
      action.run();
      return Alarm.NONE;
    }
    synchronized (this) {
      Task task = new Task(now + delay.toNanos(), order++, action);
      tasks.add(task);
      return () -> {
        synchronized (this) {
          tasks.remove(task);
        }
      };
    }
  }

  /** Returns how long it is until the next task. */
  public synchronized Optional<Duration> next() {
    return tasks.stream().findFirst().map(task -> Duration.ofNanos(task.due() - now));
  }

  /** Moves time on, and runs the hook after each task that comes due. */
  public void advance(Duration by, Runnable afterEach) {
    long until = nanos() + by.toNanos();
    for (Task task = due(until); task != null; task = due(until)) {
      task.action().run();
      afterEach.run();
    }
  }

  private synchronized @Nullable Task due(long until) {
    Task task = tasks.isEmpty() || tasks.first().due() > until ? null : tasks.pollFirst();
    now = task == null ? until : task.due();
    return task;
  }
}
