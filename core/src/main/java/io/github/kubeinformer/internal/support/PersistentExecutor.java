package io.github.kubeinformer.internal.support;

import java.time.Duration;
import java.util.concurrent.Executor;
import java.util.concurrent.atomic.AtomicBoolean;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Runs each task exactly once, and never throws. While no thread can be started, as at a limit on
 * processes, it keeps trying. So callers never have to handle a rejected task.
 */
final class PersistentExecutor implements Executor {
  private static final Logger log = LoggerFactory.getLogger(PersistentExecutor.class);
  private static final Duration PAUSE = Duration.ofMillis(100);

  private final Executor pool;
  private final Timer timer;
  private final LogBudget errors;

  PersistentExecutor(Executor pool, Timer timer) {
    this.pool = pool;
    this.timer = timer;
    this.errors = new LogBudget(timer, 1);
  }

  @Override
  public void execute(Runnable task) {
    // A pool may throw with the task already in its queue.
    AtomicBoolean begun = new AtomicBoolean();
    submit(
        () -> {
          if (!begun.getAndSet(true)) {
            Threads.runReporting(task);
          }
        });
  }

  private void submit(Runnable once) {
    try {
      pool.execute(once);
    } catch (OutOfMemoryError noThread) {
      timer.after(PAUSE, () -> submit(once));
      errors.spend(
          more ->
              log.error(
                  "Cannot start a thread, so informers and handlers wait for one. Check the limits"
                      + " on processes and memory.{}",
                  more,
                  noThread));
    }
  }
}
