package io.github.kubeinformer.test;

import io.github.kubeinformer.internal.support.Threads;
import io.github.kubeinformer.internal.support.VirtualTimer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.OptionalLong;
import java.util.concurrent.Executor;
import java.util.concurrent.TimeUnit;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/** The engine's threads, with their tasks counted and a virtual clock for handlers. Thread-safe. */
final class Activity {
  final VirtualTimer clock = new VirtualTimer();
  final Threads threads;

  // Guarded by this.
  private long begun;
  private long ended;
  private @Nullable List<Runnable> held;

  Activity(Threads real) {
    threads =
        new Threads(
            real.timer(),
            counted(real.engine()),
            holdable(counted(real.handlers())),
            clock,
            real.warmUps(),
            real.control(),
            real.closer());
  }

  /** Returns how many tasks there have been, unless one is waiting or running. */
  synchronized OptionalLong tasksIfIdle() {
    return begun == ended ? OptionalLong.of(begun) : OptionalLong.empty();
  }

  /** Returns as soon as no task is waiting or running, or at the limit. */
  synchronized void awaitIdle(Duration limit) {
    long end = System.nanoTime() + limit.toNanos();
    try {
      while (begun != ended && end - System.nanoTime() > 0) {
        TimeUnit.NANOSECONDS.timedWait(this, end - System.nanoTime());
      }
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  /** Starts no handler during the action, so that the changes that it makes arrive as one. */
  <R> R holdingHandlers(Supplier<R> action) {
    List<Runnable> waiting = new ArrayList<>();
    hold(waiting);
    try {
      return action.get();
    } finally {
      hold(null);
      waiting.forEach(threads.handlers()::execute);
    }
  }

  private synchronized void hold(@Nullable List<Runnable> tasks) {
    held = tasks;
  }

  private synchronized boolean holds(Runnable task) {
    return held != null && held.add(task);
  }

  private Executor holdable(Executor pool) {
    return task -> {
      if (!holds(task)) {
        pool.execute(task);
      }
    };
  }

  private Executor counted(Executor pool) {
    return task -> {
      begin();
      pool.execute(
          () -> {
            try {
              task.run();
            } finally {
              end();
            }
          });
    };
  }

  private synchronized void begin() {
    begun++;
  }

  private synchronized void end() {
    if (++ended == begun) {
      notifyAll();
    }
  }
}
