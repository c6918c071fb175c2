package io.github.kubeinformer.internal.support;

import java.time.Duration;
import java.util.HashSet;
import java.util.LinkedHashSet;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;

/**
 * A semaphore that calls back when a permit is granted, so that no thread has to wait. Thread-safe.
 */
public final class AsyncSemaphore {
  private final int atOnce;
  private final int mostOverdue;
  private final Function<Runnable, Timer.Alarm> whenOverdue;

  // Guarded by this.
  private final Set<Permit> waiting = new LinkedHashSet<>();
  private final Set<Permit> granted = new HashSet<>();
  private final Set<Permit> overdue = new HashSet<>();

  /** A request for a permit, which waits in line until it is granted. */
  public final class Permit {
    private final Consumer<Permit> whenGranted;
    private Timer.Alarm alarm = Timer.Alarm.NONE;
    private volatile boolean released;

    private Permit(Consumer<Permit> whenGranted) {
      this.whenGranted = whenGranted;
    }

    /** Leaves the line, or returns the permit if it was granted. It is safe to call this twice. */
    public void release() {
      if (!released) {
        released = true;
        remove(this);
      }
    }
  }

  /**
   * Up to {@code mostOverdue} permits stop counting once they are older than the patience, so that
   * holders that hang do not block the line.
   */
  public AsyncSemaphore(int atOnce, int mostOverdue, Duration patience, Timer timer) {
    this.atOnce = atOnce;
    this.mostOverdue = mostOverdue;
    this.whenOverdue = task -> timer.after(patience, task);
  }

  /** The callback runs under this object's lock, so it must only hand work to another thread. */
  public synchronized Permit request(Consumer<Permit> whenGranted) {
    Permit permit = new Permit(whenGranted);
    waiting.add(permit);
    grant();
    return permit;
  }

  private synchronized void remove(Permit permit) {
    permit.alarm.cancel();
    waiting.remove(permit);
    granted.remove(permit);
    overdue.remove(permit);
    grant();
  }

  private synchronized void expire(Permit permit) {
    if (granted.contains(permit)) {
      overdue.add(permit);
      grant();
    }
  }

  private void grant() {
    while (granted.size() < atOnce + Math.min(overdue.size(), mostOverdue) && !waiting.isEmpty()) {
      Permit next = waiting.iterator().next();
      waiting.remove(next);
      granted.add(next);
      next.alarm = whenOverdue.apply(() -> expire(next));
      next.whenGranted.accept(next);
    }
  }
}
