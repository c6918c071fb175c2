package io.github.kubeinformer.internal.engine;

import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.support.Threads;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;

/**
 * Has Jackson build its readers once start-up is over, so that the first read does not wait for a
 * third of a second. Doing it earlier would delay readiness. Thread-safe.
 */
final class WarmUp {
  private static final Duration PAUSE = Duration.ofSeconds(2);

  private final Supplier<List<CachedInformer<?>>> caches;
  private final BooleanSupplier isStarted;
  private final Threads threads;
  private final AtomicBoolean due = new AtomicBoolean();

  WarmUp(Supplier<List<CachedInformer<?>>> caches, BooleanSupplier isStarted, Threads threads) {
    this.caches = caches;
    this.isStarted = isStarted;
    this.threads = threads;
  }

  /** Call when an informer has synced, and when the handlers start. Any lock may be held. */
  void soon() {
    if (due.compareAndSet(false, true)) {
      threads.timer().after(PAUSE, threads.engine(), this::run);
    }
  }

  private void run() {
    due.set(false);
    if (isStarted.getAsBoolean()) {
      caches.get().forEach(informer -> informer.cache().warmUp());
    }
  }
}
