package io.github.kubeinformer.internal.concurrent;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Queue;
import java.util.concurrent.Executor;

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
    }
    pool.execute(this::takeTurn);
  }

  /** Runs a task here after a delay. Once cancelled from this strand, it is sure not to run. */
  public Timer.Alarm after(Duration delay, Runnable task) {
    return timer.after(delay, this, task);
  }

  public Timer timer() {
    return timer;
  }

  private void takeTurn() {
    for (int i = 0; i < TURN; i++) {
      Runnable task;
      synchronized (this) {
        task = tasks.poll();
        if (task == null) {
          running = false;
          return;
        }
      }
      if (!Threads.runReporting(task)) {
        Threads.runReporting(recovery);
      }
    }
    pool.execute(this::takeTurn);
  }
}
