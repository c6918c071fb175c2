package io.github.kubeinformer.internal.support;

import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/**
 * The one lock for everything that changes rarely: which clusters, informers, partitions, watches
 * and handlers there are, and whether they are started. Reads and events never take it.
 *
 * <p>It is the first lock that a thread takes, and it is reentrant. No user code runs under it.
 */
public final class ControlLock {

  private final ReentrantLock lock = new ReentrantLock();
  private List<Runnable> deferred = new ArrayList<>(0);

  public void run(Runnable change) {
    get(
        () -> {
          change.run();
          return true;
        });
  }

  public <R extends @Nullable Object> R get(Supplier<R> read) {
    lock.lock();
    try {
      return read.get();
    } finally {
      release();
    }
  }

  /** Has this thread, which holds the lock, do slow work as soon as it has let go of it. */
  public void afterRelease(Runnable work) {
    Assert.state(lock.isHeldByCurrentThread(), "The control lock is not held");
    deferred.add(work);
  }

  private void release() {
    List<Runnable> due = List.of();
    if (lock.getHoldCount() == 1 && !deferred.isEmpty()) {
      due = deferred;
      deferred = new ArrayList<>(0);
    }
    lock.unlock();
    due.forEach(Threads::runReporting);
  }
}
