package io.github.kubeinformer.internal.reconcile.write;

import io.github.kubeinformer.internal.delivery.queue.Job;
import io.github.kubeinformer.internal.support.Stages;
import io.github.kubeinformer.internal.support.Timer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.TimeoutException;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/**
 * Whether a run may still write: while it lasts, is in time, and its key is this replica's.
 * Thread-safe.
 */
public final class WriteGuard {
  private static final Duration FOR_OTHER_WRITERS = Duration.ofSeconds(5);

  private final BooleanSupplier owned;
  private final Duration timeout;
  private final Timer timer;

  // Guarded by this.
  private @Nullable Thread thread;
  private final List<Thread> otherWriters = new ArrayList<>(0);
  private boolean timedOut;
  private CompletableFuture<Void> reported = CompletableFuture.completedFuture(null);
  private long began;

  /** A timeout of zero is none. */
  public WriteGuard(BooleanSupplier owned, Duration timeout, Timer timer) {
    this.owned = owned;
    this.timeout = timeout;
    this.timer = timer;
  }

  /** Returns one that allows this thread to write for as long as the key is this replica's. */
  public static WriteGuard whileOwned(BooleanSupplier owned, Timer timer) {
    WriteGuard guard = new WriteGuard(owned, Duration.ZERO, timer);
    guard.setThread(Thread.currentThread());
    return guard;
  }

  /**
   * Does the work on this thread, and fails it if it took too long, however it ended.
   *
   * @param whenTimedOut starts what reports a timeout, and is waited for before this returns
   */
  public void spendOn(Job.Invocation work, Supplier<CompletableFuture<Void>> whenTimedOut)
      throws Exception {
    setThread(Thread.currentThread());
    Timer.Alarm alarm =
        timeout.isZero() ? Timer.Alarm.NONE : timer.after(timeout, () -> timeOut(whenTimedOut));
    Exception thrown = null;
    try {
      work.run();
    } catch (Exception failure) {
      thrown = failure;
    } finally {
      alarm.cancel();
      setThread(null);
      awaitOtherWriters();
    }
    if (hasTimedOut()) {
      TimeoutException late = new TimeoutException("The run took longer than " + timeout + ".");
      late.initCause(thrown);
      Stages.onDone(
          report(), unreported -> Optional.ofNullable(unreported).ifPresent(late::addSuppressed));
      report().exceptionally(unreported -> null).join();
      throw late;
    } else if (thrown != null) {
      throw thrown;
    }
  }

  /**
   * Makes a write on any thread. The end of the run, or of its time, interrupts a write on another
   * thread, so that the server does not carry it out later.
   */
  public <R> R write(Supplier<R> write) {
    Thread current = Thread.currentThread();
    boolean isOther;
    synchronized (this) {
      check();
      isOther = !current.equals(thread) && otherWriters.add(current);
    }
    try {
      return write.get();
    } finally {
      if (isOther) {
        leave(current);
      }
    }
  }

  /**
   * The next run must know of each write that was broken off. Only an edit whose function ignores
   * the interrupt takes long, and that can no longer write.
   */
  private synchronized void awaitOtherWriters() {
    long deadline = System.nanoTime() + FOR_OTHER_WRITERS.toNanos();
    boolean interrupted = false;
    while (!otherWriters.isEmpty() && deadline - System.nanoTime() > 0) {
      try {
        TimeUnit.NANOSECONDS.timedWait(this, deadline - System.nanoTime());
      } catch (InterruptedException again) {
        interrupted = true;
      }
    }
    if (interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private synchronized void leave(Thread writer) {
    otherWriters.remove(writer);
    notifyAll();
    if (thread == null || timedOut) {
      // The interrupt was meant for the write, and not for the thread's next task.
      Thread.interrupted();
    }
  }

  /** Returns nothing if there is no timeout. */
  synchronized Optional<Duration> timeLeft() {
    Duration left = timeout.minus(timer.since(began));
    return timeout.isZero()
        ? Optional.empty()
        : Optional.of(left.isNegative() ? Duration.ZERO : left);
  }

  public synchronized void check() {
    Assert.state(thread != null, "This run has ended, so it may not write.");
    Assert.state(!timedOut, "This run has timed out, so it may not write.");
    Assert.state(
        owned.getAsBoolean(),
        "This replica has lost its Lease, shard or informer, so it may not write.");
  }

  private synchronized void setThread(@Nullable Thread working) {
    thread = working;
    otherWriters.forEach(Thread::interrupt);
    began = timer.nanos();
  }

  public synchronized boolean hasTimedOut() {
    return timedOut;
  }

  private synchronized CompletableFuture<Void> report() {
    return reported;
  }

  private synchronized void timeOut(Supplier<CompletableFuture<Void>> whenTimedOut) {
    if (thread != null) {
      timedOut = true;
      thread.interrupt();
      otherWriters.forEach(Thread::interrupt);
      reported = whenTimedOut.get();
    }
  }
}
