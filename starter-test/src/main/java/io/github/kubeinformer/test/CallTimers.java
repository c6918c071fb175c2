package io.github.kubeinformer.test;

import io.github.kubeinformer.internal.support.Timer;
import io.github.kubeinformer.internal.support.VirtualTimer;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BooleanSupplier;

/**
 * The virtual clock, with a note of the timers that calls have left: retries and {@code
 * againAfter}. Thread-safe.
 */
final class CallTimers implements Timer {
  /** A timer that has neither come due nor been cancelled. The order tells which was set first. */
  record Pending(long order, Duration delay, long due) {}

  private final VirtualTimer clock;
  private final TestTime time;
  private final BooleanSupplier inCall;
  private final AtomicLong count = new AtomicLong();
  private final Set<Pending> pending = ConcurrentHashMap.newKeySet();

  CallTimers(VirtualTimer clock, TestTime time, BooleanSupplier inCall) {
    this.clock = clock;
    this.time = time;
    this.inCall = inCall;
  }

  @Override
  public long nanos() {
    return clock.nanos();
  }

  @Override
  public Instant now() {
    return time.instant();
  }

  @Override
  public Alarm after(Duration delay, Runnable task) {
    if (!inCall.getAsBoolean()) {
      return clock.after(delay, task);
    }
    Pending timer = new Pending(count.getAndIncrement(), delay, nanos() + delay.toNanos());
    pending.add(timer);
    Alarm alarm =
        clock.after(
            delay,
            () -> {
              pending.remove(timer);
              task.run();
            });
    return () -> {
      pending.remove(timer);
      alarm.cancel();
    };
  }

  boolean isAnyPending() {
    return !pending.isEmpty();
  }

  /** Returns the order that the next timer will have. */
  long nextOrder() {
    return count.get();
  }

  /** Returns those with at most this delay, the shortest first. */
  List<Pending> upTo(Duration longest) {
    return pending.stream()
        .filter(timer -> timer.delay().compareTo(longest) <= 0)
        .sorted(Comparator.comparing(Pending::delay))
        .toList();
  }
}
