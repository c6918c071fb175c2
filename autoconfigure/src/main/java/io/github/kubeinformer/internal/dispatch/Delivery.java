package io.github.kubeinformer.internal.dispatch;

import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.concurrent.Threads;
import io.github.kubeinformer.internal.concurrent.Timer;
import io.github.kubeinformer.internal.concurrent.Turns;
import io.github.kubeinformer.internal.store.Store;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.BooleanSupplier;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import org.springframework.util.backoff.BackOffExecution;
import org.springframework.util.backoff.ExponentialBackOff;

/**
 * Runs one handler's calls: on how many threads, and whether at all. It holds a thread only while
 * there is work. Thread-safe; its lock is taken after a store's, and never held during a call.
 *
 * <p>A delivery starts paused.
 */
public abstract class Delivery implements Store.Listener {

  /**
   * How long {@link #awaitEntry} gives a call to get from our last check into the user's method.
   */
  private static final long ENTRY_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  private static final ExponentialBackOff RETRIES = new ExponentialBackOff(100, 2);

  static {
    RETRIES.setJitter(25);
    RETRIES.setMaxInterval(Duration.ofMinutes(5).toMillis());
  }

  enum Outcome {
    SUCCEEDED,
    FAILED,
    DID_NOT_FIT,
    NOT_CALLED
  }

  interface Invocation {
    void run() throws Exception;
  }

  /** One piece of work that a subclass has taken out of its queue. */
  interface Call {
    /** Decodes, with no lock held. Gives nothing if the object does not fit. */
    Optional<Invocation> bind();

    String describe();

    /** Called under the lock. */
    void finish(Outcome outcome);
  }

  private record Running(long since, long realSince) {}

  final Threads threads;
  final Journal journal;
  private final int concurrency;
  private final CompletableFuture<Void> caughtUp = new CompletableFuture<>();

  // Guarded by this, as is the state of subclasses.
  private final Map<Thread, Running> running = new HashMap<>(2);
  private final List<CompletableFuture<Void>> idleWaiters = new ArrayList<>(0);
  private BooleanSupplier permitted = () -> false;
  private int workers;
  private boolean closed;

  Delivery(int concurrency, Journal journal, Threads threads) {
    this.concurrency = concurrency;
    this.journal = journal;
    this.threads = threads;
  }

  static BackOffExecution backOff() {
    return RETRIES.start();
  }

  abstract boolean hasWork();

  abstract @Nullable Call take();

  abstract boolean isCaughtUp();

  abstract void discard();

  /** Starts the resync period. The supplier gives the stores that this delivery listens to. */
  public abstract void resyncEvery(Duration period, Supplier<List<Store>> stores);

  public abstract int backlog();

  public abstract int failing();

  public abstract List<ResourceKey> failingKeys();

  /** Lets calls start, each only if the quick test passes just before it. */
  public final synchronized void resume(BooleanSupplier test) {
    permitted = test;
    wake();
  }

  /** Starts no more calls. Events go on merging. */
  public final synchronized void pause() {
    permitted = () -> false;
  }

  public final synchronized void close() {
    closed = true;
    discard();
  }

  public final synchronized void interrupt() {
    running.keySet().forEach(Thread::interrupt);
  }

  /** Completes, under this delivery's lock, when the initial objects have been worked through. */
  public final CompletableFuture<Void> caughtUp() {
    return caughtUp;
  }

  /** Completes, under this delivery's lock, when no call is running. */
  public final synchronized CompletableFuture<Void> idle() {
    CompletableFuture<Void> idle = new CompletableFuture<>();
    idleWaiters.add(idle);
    signalIfIdle();
    return idle;
  }

  public final synchronized Optional<Duration> longestRunningCall() {
    return running.values().stream()
        .map(call -> threads.timer().since(call.since()))
        .max(Comparator.naturalOrder());
  }

  /**
   * After a close, waits for calls that have passed the last check but may not have reached the
   * user's method. Waiting for them to return would let a stuck handler block the closer.
   */
  public final synchronized void awaitEntry() {
    try {
      for (long left = untilEntered(); left > 0; left = untilEntered()) {
        TimeUnit.NANOSECONDS.timedWait(this, left);
      }
    } catch (InterruptedException interrupted) {
      Thread.currentThread().interrupt();
    }
  }

  private long untilEntered() {
    return running.entrySet().stream()
        .filter(call -> !call.getKey().equals(Thread.currentThread()))
        .mapToLong(call -> call.getValue().realSince() + ENTRY_NANOS - System.nanoTime())
        .max()
        .orElse(0);
  }

  /** Changes the queue under the lock, unless closed, and starts whatever that makes possible. */
  final synchronized void update(Runnable change) {
    if (!closed) {
      change.run();
      wake();
    }
  }

  /** Does an {@link #update} after a delay. Once cancelled under the lock, it is sure not to. */
  final Timer.Alarm updateAfter(Duration delay, Runnable change) {
    return threads.handlerTimer().after(delay, this::update, change);
  }

  private boolean mayCall() {
    return !closed && permitted.getAsBoolean();
  }

  private void wake() {
    if (!mayCall()) {
      return;
    }
    if (!caughtUp.isDone() && isCaughtUp()) {
      caughtUp.complete(null);
    }
    if (workers < concurrency && hasWork()) {
      threads.warmUps().request(turn -> threads.handlers().execute(() -> work(turn)));
      workers++;
    }
  }

  private void work(Turns.Turn warmUp) {
    Runnable warm = warmUp::release;
    for (Call call = next(); call != null; call = next()) {
      Outcome outcome = Outcome.FAILED;
      try {
        outcome = attempt(call, warm);
        warm = outcome == Outcome.SUCCEEDED ? () -> {} : warm;
      } catch (Throwable thrown) {
        journal.threw(call::describe, thrown);
      } finally {
        finish(call, outcome);
      }
    }
    warm.run();
  }

  private synchronized @Nullable Call next() {
    Call call = mayCall() ? take() : null;
    if (call == null) {
      workers--;
    } else {
      wake();
    }
    return call;
  }

  private Outcome attempt(Call call, Runnable whenBound) throws Exception {
    Optional<Invocation> invocation = call.bind();
    whenBound.run();
    if (invocation.isEmpty()) {
      return Outcome.DID_NOT_FIT;
    }
    synchronized (this) {
      if (!mayCall()) {
        return Outcome.NOT_CALLED;
      }
      running.put(Thread.currentThread(), new Running(threads.timer().nanos(), System.nanoTime()));
    }
    invocation.get().run();
    return Outcome.SUCCEEDED;
  }

  private synchronized void finish(Call call, Outcome outcome) {
    running.remove(Thread.currentThread());
    // An interrupt was meant for this call, not the next.
    Thread.interrupted();
    notifyAll();
    signalIfIdle();
    update(() -> call.finish(outcome));
  }

  private void signalIfIdle() {
    if (running.isEmpty()) {
      idleWaiters.forEach(waiter -> waiter.complete(null));
      idleWaiters.clear();
    }
  }
}
