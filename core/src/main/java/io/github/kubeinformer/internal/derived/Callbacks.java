package io.github.kubeinformer.internal.derived;

import io.github.kubeinformer.internal.support.AsyncSemaphore;
import io.github.kubeinformer.internal.support.Strand;
import io.github.kubeinformer.internal.support.Threads;
import java.time.Duration;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.Executor;

/**
 * Calls subscribers, predicates and suppliers on handler threads. Thousands may be due at once, so
 * only a few run at a time, and one that blocks soon stops counting. Thread-safe.
 */
final class Callbacks implements Executor {
  private static final Duration BLOCKED_AFTER = Duration.ofMillis(20);

  private final Threads threads;
  private final AsyncSemaphore permits;

  // Guarded by this.
  private final Set<Runnable> atShutdown = new LinkedHashSet<>();
  private boolean shutDown;

  Callbacks(Threads threads) {
    this.threads = threads;
    this.permits =
        new AsyncSemaphore(
            Math.max(4, Runtime.getRuntime().availableProcessors()),
            Integer.MAX_VALUE,
            BLOCKED_AFTER,
            threads.timer());
  }

  @Override
  public void execute(Runnable task) {
    permits.request(
        permit ->
            threads
                .handlers()
                .execute(
                    () -> {
                      try {
                        task.run();
                      } finally {
                        permit.release();
                      }
                    }));
  }

  /** Returns an executor whose tasks run one at a time, in order. */
  Strand newStrand() {
    return new Strand(this, threads.timer(), () -> {});
  }

  /** Has a quick action run at the shutdown. Returns false, and keeps nothing, if that has come. */
  synchronized boolean untilShutdown(Runnable ending) {
    return !shutDown && atShutdown.add(ending);
  }

  synchronized void forget(Runnable ending) {
    atShutdown.remove(ending);
  }

  void shutDown() {
    takeEndings().forEach(Runnable::run);
  }

  private synchronized List<Runnable> takeEndings() {
    shutDown = true;
    List<Runnable> endings = List.copyOf(atShutdown);
    atShutdown.clear();
    return endings;
  }
}
