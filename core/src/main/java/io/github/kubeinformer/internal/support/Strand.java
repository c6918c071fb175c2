package io.github.kubeinformer.internal.support;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Optional;
import java.util.Queue;
import java.util.concurrent.Executor;
import org.jspecify.annotations.Nullable;

/**
 * Runs tasks one at a time and in order on a shared pool, so that state which only they touch needs
 * no lock and no thread of its own.
 */
public final class Strand implements Executor {

  /** After so many tasks the thread goes back to the pool, so one busy strand starves no other. */
  private static final int TURN = 32;

  private final Executor pool;
  private final Timer timer;
  private final Runnable recovery;

  // Guarded by this.
  private final Queue<Runnable> tasks = new ArrayDeque<>(4);
  private boolean running;

  /**
   * The thread that is running a task, if any. {@code since} is when that task, or the wait for a
   * thread, began.
   */
  private @Nullable Thread thread;

  private long since;

  /** The recovery runs on this strand after a task has thrown, which is also logged. */
  public Strand(Executor pool, Timer timer, Runnable recovery) {
    this.pool = pool;
    this.timer = timer;
    this.recovery = recovery;
  }

  @Override
  public void execute(Runnable task) {
    synchronized (this) {
      tasks.add(task);
      if (running) {
        return;
      }
      running = true;
      since = timer.nanos();
    }
    pool.execute(this::takeTurn);
  }

  /**
   * Runs a task on this strand after a delay. If the alarm is cancelled from this strand, the task
   * is sure not to run.
   */
  public Timer.Alarm after(Duration delay, Runnable task) {
    return timer.after(delay, this, task);
  }

  public Timer timer() {
    return timer;
  }

  /** Returns the thread that has been in one task for at least so long. */
  public synchronized Optional<Thread> blockedFor(Duration time) {
    return Optional.ofNullable(thread).filter(busy -> timer.since(since).compareTo(time) >= 0);
  }

  /** Tells whether tasks have waited for a thread for at least so long. */
  public synchronized boolean isStarvedFor(Duration time) {
    return running && thread == null && timer.since(since).compareTo(time) >= 0;
  }

  private void takeTurn() {
    for (int i = 0; i < TURN; i++) {
      Runnable task = next();
      if (task == null) {
        return;
      }
      if (!Threads.runReporting(task)) {
        Threads.runReporting(recovery);
      }
    }
    synchronized (this) {
      thread = null;
      since = timer.nanos();
    }
    pool.execute(this::takeTurn);
  }

  private synchronized @Nullable Runnable next() {
    Runnable task = tasks.poll();
    running = task != null;
    thread = running ? Thread.currentThread() : null;
    since = timer.nanos();
    return task;
  }
}
