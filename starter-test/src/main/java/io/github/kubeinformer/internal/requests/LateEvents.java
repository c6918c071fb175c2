package io.github.kubeinformer.internal.requests;

import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.TimeUnit;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** Keeps the events of some watches from the application for a while, in order. Thread-safe. */
public final class LateEvents {
  // Guarded by this.
  private final List<Runnable> held = new ArrayList<>();
  private volatile @Nullable Predicate<ApiCall> late;

  LateEvents() {}

  public synchronized void hold(Predicate<ApiCall> watches) {
    late = watches;
  }

  public boolean isHolding() {
    return late != null;
  }

  /** Delivers what was held, and holds no more. */
  public synchronized void release() {
    held.forEach(Runnable::run);
    held.clear();
    late = null;
  }

  /** Delivers the first event that is held, or comes in time, and goes on holding the others. */
  public synchronized boolean deliverNext(Duration patience) {
    long end = System.nanoTime() + patience.toNanos();
    try {
      while (held.isEmpty() && end - System.nanoTime() > 0) {
        TimeUnit.NANOSECONDS.timedWait(this, end - System.nanoTime());
      }
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
    }
    if (held.isEmpty()) {
      return false;
    }
    held.remove(0).run();
    return true;
  }

  void pass(ApiCall watch, Runnable delivery) {
    if (!isHolding() || !holds(watch, delivery)) {
      delivery.run();
    }
  }

  private synchronized boolean holds(ApiCall watch, Runnable delivery) {
    Predicate<ApiCall> watches = late;
    notifyAll();
    return watches != null && watches.test(watch) && held.add(delivery);
  }
}
