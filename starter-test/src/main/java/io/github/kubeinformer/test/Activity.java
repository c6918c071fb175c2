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

/** The engine's threads, with their tasks counted and a virtual clock for handlers. Thread-safe. */
final class Activity {
  final VirtualTimer clock = new VirtualTimer();
  final Turns turns = new Turns();
  final TestTime time = new TestTime(clock);
  final CallTimers timers = new CallTimers(clock, time, turns::isInCall);
  final HandlerFailures.Thrown thrown = new HandlerFailures.Thrown();
  final Threads threads;

  // Guarded by this.
  private long begun;
  private long ended;
  private int holds;
  private final List<Runnable> held = new ArrayList<>();

  Activity(Threads real) {
    threads =
        new Threads(
            real.timer(),
            counted(real.engine()),
            holdable(turns.over(counted(real.handlers()))),
            timers,
            real.warmUps(),
            real.control(),
            thrown,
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
    holdHandlers();
    try {
      return action.get();
    } finally {
      releaseHandlers();
    }
  }

  /** Starts no handler until each call of this has had its {@link #releaseHandlers}. */
  synchronized void holdHandlers() {
    holds++;
  }

  void releaseHandlers() {
    release().forEach(threads.handlers()::execute);
  }

  private synchronized List<Runnable> release() {
    List<Runnable> waiting = List.copyOf(held);
    held.clear();
    holds--;
    return waiting;
  }

  private synchronized boolean holds(Runnable task) {
    return holds > 0 && held.add(task);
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
