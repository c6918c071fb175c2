package io.github.kubeinformer.internal.support;

import java.time.Duration;
import java.time.Instant;
import java.util.concurrent.Future;
import java.util.concurrent.ScheduledThreadPoolExecutor;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;

/**
 * The real timer. Its one thread is started at once, so that timers still fire when no new thread
 * can be started.
 */
final class SystemTimer implements Timer {

  private final ScheduledThreadPoolExecutor scheduler;

  SystemTimer(ThreadFactory threads) {
    scheduler = new ScheduledThreadPoolExecutor(1, threads, new ThreadPoolExecutor.DiscardPolicy());
    scheduler.setRemoveOnCancelPolicy(true);
    scheduler.prestartCoreThread();
  }

  @Override
  public long nanos() {
    return System.nanoTime();
  }

  @Override
  public Instant now() {
    return Instant.now();
  }

  @Override
  public Alarm after(Duration delay, Runnable task) {
    Future<?> scheduled =
        scheduler.schedule(
            () -> Threads.runReporting(task),
            TimeUnit.NANOSECONDS.convert(delay),
            TimeUnit.NANOSECONDS);
    return () -> scheduled.cancel(false);
  }

  void close() {
    scheduler.shutdownNow();
  }
}
