package io.github.kubeinformer.test;

import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Knows which threads are calling the application's code. In a fault test it lets them go one at a
 * time, in the order in which their work came, so that each run of the test makes the same writes.
 * Thread-safe.
 */
final class Turns {
  /** A call that is blocked this long, and not by a request, may be waiting for another call. */
  private static final Duration STUCK = Duration.ofMillis(100);

  private static final Duration POLL = Duration.ofMillis(20);

  // Guarded by this.
  private final Deque<Object> line = new ArrayDeque<>();
  private final Set<Thread> calling = new HashSet<>();
  private long lastChange;

  /** Tells for how long no request has been under way. Null while calls may overlap. */
  private @Nullable Supplier<Duration> quietFor;

  Executor over(Executor pool) {
    return task -> {
      Object ticket = lineUp();
      pool.execute(
          () -> {
            enter(ticket);
            try {
              task.run();
            } finally {
              leave();
            }
          });
    };
  }

  synchronized void oneAtATime(Supplier<Duration> withoutRequestFor) {
    quietFor = withoutRequestFor;
  }

  synchronized void sideBySide() {
    quietFor = null;
    notifyAll();
  }

  synchronized boolean isOneAtATime() {
    return quietFor != null;
  }

  synchronized boolean isInCall() {
    return calling.contains(Thread.currentThread());
  }

  synchronized boolean isAnyCalling() {
    return !calling.isEmpty();
  }

  /**
   * Tells whether there are calls, and all of them seem to wait for something that the test holds
   * back.
   */
  synchronized boolean isStuck() {
    return quietFor != null
        && !calling.isEmpty()
        && System.nanoTime() - lastChange > STUCK.toNanos()
        && quietFor.get().compareTo(STUCK) > 0
        && calling.stream().noneMatch(thread -> thread.getState() == Thread.State.RUNNABLE);
  }

  private synchronized Object lineUp() {
    Object ticket = new Object();
    line.add(ticket);
    return ticket;
  }

  private synchronized void enter(Object ticket) {
    try {
      while (quietFor != null
          && !(ticket.equals(line.peek()) && (calling.isEmpty() || isStuck()))) {
        wait(POLL.toMillis());
      }
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
    }
    line.remove(ticket);
    calling.add(Thread.currentThread());
    lastChange = System.nanoTime();
  }

  private synchronized void leave() {
    calling.remove(Thread.currentThread());
    lastChange = System.nanoTime();
    notifyAll();
  }
}
