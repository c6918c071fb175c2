package io.github.kubeinformer.internal.support;

import java.time.Duration;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.concurrent.LinkedBlockingQueue;
import java.util.concurrent.ThreadFactory;
import java.util.concurrent.ThreadPoolExecutor;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicBoolean;

/**
 * A small thread pool that grows while some of its threads are blocked. The user's index methods,
 * projections and credential providers run here, and one that blocks must not stop other watches.
 * Thread-safe.
 */
final class ElasticPool implements Executor {
  private static final Duration BLOCKED_AFTER = Duration.ofMillis(500);

  private final int usualSize;
  private final Timer timer;
  private final ThreadPoolExecutor pool;
  private final Map<Thread, Long> busySince = new ConcurrentHashMap<>();
  private final AtomicBoolean checkDue = new AtomicBoolean();

  ElasticPool(int usualSize, ThreadFactory threads, Timer timer) {
    this.usualSize = usualSize;
    this.timer = timer;
    this.pool =
        new ThreadPoolExecutor(
            usualSize,
            usualSize,
            Threads.IDLE.toSeconds(),
            TimeUnit.SECONDS,
            new LinkedBlockingQueue<>(),
            threads);
    pool.allowCoreThreadTimeOut(true);
  }

  @Override
  public void execute(Runnable task) {
    pool.execute(
        () -> {
          busySince.put(Thread.currentThread(), timer.nanos());
          try {
            task.run();
          } finally {
            busySince.remove(Thread.currentThread());
          }
        });
    checkSoon();
  }

  void endIdleThreads() {
    pool.setKeepAliveTime(1, TimeUnit.MILLISECONDS);
  }

  private void checkSoon() {
    if (!checkDue.get() && !checkDue.getAndSet(true)) {
      timer.after(BLOCKED_AFTER.dividedBy(2), this::check);
    }
  }

  private void check() {
    checkDue.set(false);
    if (!busySince.isEmpty() || !pool.getQueue().isEmpty() || pool.getCorePoolSize() > usualSize) {
      checkSoon();
    }
    long blocked =
        busySince.values().stream()
            .filter(since -> timer.since(since).compareTo(BLOCKED_AFTER) >= 0)
            .count();
    // Add two threads for each blocked thread, since whatever blocked one task is likely to block
    // the next tasks too.
    int size = usualSize + 2 * (int) blocked;
    if (size > pool.getCorePoolSize()) {
      pool.setMaximumPoolSize(size);
      pool.setCorePoolSize(size);
    } else if (size < pool.getCorePoolSize()) {
      pool.setCorePoolSize(size);
      pool.setMaximumPoolSize(size);
    }
    if (!pool.getQueue().isEmpty()) {
      pool.prestartCoreThread();
    }
  }
}
