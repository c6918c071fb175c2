package io.github.kubeinformer.internal.delivery.queue;

import io.github.kubeinformer.internal.support.AsyncSemaphore;
import io.github.kubeinformer.internal.support.Stages;
import io.github.kubeinformer.internal.support.Text;
import io.github.kubeinformer.internal.support.Threads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Gives keys their turns, on so many threads at most, and holds a thread only while there is work.
 * Turns of one key never overlap, and what is asked for it meanwhile merges into one more. It knows
 * nothing of what a turn does.
 *
 * <p>Thread-safe. Its lock is the last that is taken, and never held during a turn. It starts
 * paused.
 *
 * @param <K> the key
 */
public final class WorkQueue<K> {
  /**
   * How long {@link #awaitEntry} gives a call to get from our last check into the user's method.
   */
  private static final long ENTRY_NANOS = TimeUnit.MILLISECONDS.toNanos(250);

  /** However many groups are busy, there are threads for only so many of them. */
  private static final int MOST_GROUPS = 16;

  /**
   * How many turns may run at once for each group of keys.
   *
   * @param <K> the key
   */
  public record Limit<K>(int perGroup, Function<K, Object> groupOf) {
    /** For all keys together. */
    public static <K> Limit<K> of(int turns) {
      return new Limit<>(turns, any -> "");
    }
  }

  /**
   * A call that has not returned.
   *
   * @param since in the timer's nanoseconds
   * @param abandoned whether it has outlasted an interrupt, so that nothing waits for it any more
   * @param <K> the key
   */
  public record Running<K>(K key, long since, long realSince, boolean abandoned) {}

  private final int concurrency;
  private final Predicate<K> owned;
  private final Consumer<Turn> worker;
  private final HandlerStats stats;
  private final Threads threads;
  private final CompletableFuture<Void> terminated = new CompletableFuture<>();

  // Guarded by this.
  private final Schedule<K> schedule;
  private final Map<Thread, Running<K>> running = new HashMap<>(2);
  private final List<Map.Entry<Predicate<Running<K>>, CompletableFuture<Void>>> idleWaiters =
      new ArrayList<>(0);
  private int workers;
  private boolean paused = true;
  private boolean restricted;
  private boolean closed;

  /**
   * @param owned a quick test, just before each call; a key that fails it is dropped
   * @param worker takes each turn through {@link Turn#begin}, {@link Turn#run} and {@link Turn#end}
   */
  public WorkQueue(
      Limit<K> limit,
      RetryPolicy retry,
      Predicate<K> owned,
      Consumer<Turn> worker,
      HandlerStats stats,
      Threads threads) {
    this.concurrency = limit.perGroup();
    this.owned = owned;
    this.worker = worker;
    this.stats = stats;
    this.threads = threads;
    this.schedule =
        new Schedule<>(
            limit,
            retry,
            stats,
            (delay, task) -> threads.handlerTimer().after(delay, this::update, task));
  }

  /** One key's turn. Confined to its thread. */
  public final class Turn {
    private final K key;
    private final Runnable whenBound;
    private int attempt = 1;
    private @Nullable Job job;
    private boolean ended;
    private boolean tooEarly;

    private Turn(K key, Runnable whenBound) {
      this.key = key;
      this.whenBound = whenBound;
    }

    public K key() {
      return key;
    }

    /**
     * Takes all that has been asked for the key so far into this turn, so call it just before
     * reading what there is to do. Returns the attempt's number, from 1.
     */
    public int begin() {
      synchronized (WorkQueue.this) {
        attempt = schedule.begin(key);
        return attempt;
      }
    }

    /** Gives the turn back instead of beginning it, until the delay or a {@link #reconsider}. */
    public void postpone(Duration delay) {
      ended = true;
      update(() -> schedule.postpone(key, delay));
    }

    /** Call with no lock held. What the job throws is logged and counted. */
    public Outcome run(Job work) {
      job = work;
      try {
        Optional<Job.Invocation> invocation = work.bind();
        whenBound.run();
        if (invocation.isEmpty()) {
          return Outcome.SKIPPED;
        } else if (!enter(key)) {
          return Outcome.NOT_CALLED;
        }
        invocation.get().run();
        return Outcome.SUCCEEDED;
      } catch (Throwable thrown) {
        Outcome outcome = work.judge(thrown);
        tooEarly = work.wasTooEarly(thrown);
        if (outcome != Outcome.CONFLICT) {
          String when =
              outcome == Outcome.TERMINAL ? ", and waits for a change" : ", attempt " + attempt;
          stats.threw(() -> work.describe() + when, thrown, outcome == Outcome.TERMINAL);
          threads.failures().threw(stats.handler(), key, thrown);
        }
        return outcome;
      }
    }

    /** Returns whether the work is given up, after its last attempt. */
    public boolean end(Outcome outcome) {
      ended = true;
      boolean givenUp = leave(key, outcome, !tooEarly);
      if (givenUp && job != null) {
        stats.gaveUp(job::describe, "after " + Text.count(attempt, "attempt"));
      }
      return givenUp;
    }
  }

  /** Asks for a turn. That cuts no back-off short, and moves a waiting key only forward. */
  public void add(K key, Priority priority) {
    update(() -> schedule.add(key, priority));
  }

  /** Ends a key's back-off, and keeps its count of attempts. */
  public void hurry(K key) {
    update(() -> schedule.hurry(key));
  }

  /** Replaces the back-off of a key that waits for a retry. */
  public void retryAfter(K key, Duration delay) {
    update(() -> schedule.retryAfter(key, delay));
  }

  /** Puts a key that was postponed back in line. */
  public void reconsider(K key) {
    update(() -> schedule.reconsider(key));
  }

  /** Says that newer work has replaced a key's: failures so far, a running one's too, are void. */
  public void supersede(K key) {
    update(() -> schedule.supersede(key));
  }

  /** Says that nothing is left to do for a key. */
  public void remove(K key) {
    update(() -> schedule.remove(key));
  }

  /** Tells whether a turn is owed that has not begun. */
  public synchronized boolean isWaiting(K key) {
    return schedule.isWaiting(key);
  }

  /** Returns how many keys wait, run or are due for a retry. */
  public synchronized int size() {
    return schedule.size();
  }

  public synchronized int failing() {
    return schedule.failing().size();
  }

  public synchronized List<K> failingKeys() {
    return List.copyOf(schedule.failing());
  }

  /** Returns the keys that wait, run or are failing. */
  public synchronized List<K> keys() {
    return schedule.keys();
  }

  public synchronized List<Running<K>> running() {
    return List.copyOf(running.values());
  }

  public void resume() {
    update(
        () -> {
          if (restricted) {
            schedule.admit(any -> true);
          }
          restricted = false;
          paused = false;
        });
  }

  /** Starts calls only for these keys. The test runs under this queue's lock. */
  public void pauseExcept(Predicate<K> keys) {
    update(
        () -> {
          schedule.admit(keys);
          restricted = true;
          paused = false;
        });
  }

  /**
   * Takes over from a closed queue before this one is resumed. Each call that is still running
   * there keeps its key and its worker here, until it returns.
   */
  void succeed(WorkQueue<K> earlier) {
    for (Running<K> call : earlier.running()) {
      K key = call.key();
      update(() -> schedule.occupy(key));
      Stages.onDone(
          earlier.whenNoneRuns(other -> other.key().equals(key)),
          failure ->
              threads
                  .engine()
                  .execute(() -> update(() -> schedule.end(key, Outcome.SKIPPED, false))));
    }
  }

  /** Starts no more calls. Keys go on merging. */
  public synchronized void pause() {
    paused = true;
  }

  public synchronized void close() {
    closed = true;
    paused = true;
    schedule.clear();
    Stages.onDone(whenNoneRuns(any -> true), failure -> terminated.complete(null));
  }

  public synchronized void interrupt(Predicate<K> keys) {
    running.forEach(
        (thread, call) -> {
          if (keys.test(call.key())) {
            thread.interrupt();
          }
        });
  }

  /** Stops waiting for the calls that are running for these keys. */
  synchronized void abandon(Predicate<K> keys) {
    running.replaceAll(
        (thread, call) -> {
          if (call.abandoned() || !keys.test(call.key())) {
            return call;
          }
          stats.abandoned(call.key());
          return new Running<>(call.key(), call.since(), call.realSince(), true);
        });
    signalIfIdle();
  }

  /** Completes, under this queue's lock, when only abandoned calls are running for these keys. */
  public CompletableFuture<Void> idle(Predicate<K> keys) {
    return whenNoneRuns(call -> !call.abandoned() && keys.test(call.key()));
  }

  private synchronized CompletableFuture<Void> whenNoneRuns(Predicate<Running<K>> calls) {
    CompletableFuture<Void> idle = new CompletableFuture<>();
    idleWaiters.add(Map.entry(calls, idle));
    signalIfIdle();
    return idle;
  }

  /** Completes, under this queue's lock, when it is closed and its last call has returned. */
  public CompletableFuture<Void> terminated() {
    return terminated;
  }

  /**
   * After a close, waits for calls that have passed the last check but may not have reached the
   * user's method. Waiting for them to return would let a stuck handler block the closer.
   */
  public synchronized void awaitEntry() {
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

  private synchronized void update(Runnable change) {
    if (!closed) {
      change.run();
      wake();
    }
  }

  private void wake() {
    if (!paused
        && workers < (long) concurrency * Math.min(schedule.groups(), MOST_GROUPS)
        && schedule.hasNext()) {
      workers++;
      threads.warmUps().request(permit -> threads.handlers().execute(() -> work(permit)));
    }
  }

  private void work(AsyncSemaphore.Permit warmUp) {
    for (K key = next(); key != null; key = next()) {
      Turn turn = new Turn(key, warmUp::release);
      try {
        worker.accept(turn);
      } catch (Throwable unexpected) {
        stats.threw(() -> Text.printable(turn.key), unexpected, false);
      }
      if (!turn.ended) {
        turn.end(Outcome.FAILED);
      }
    }
    warmUp.release();
  }

  private synchronized @Nullable K next() {
    K key = paused ? null : schedule.next();
    while (key != null && !owned.test(key)) {
      schedule.end(key, Outcome.SKIPPED, false);
      schedule.remove(key);
      key = schedule.next();
    }
    if (key == null) {
      workers--;
    } else {
      wake();
    }
    return key;
  }

  private synchronized boolean enter(K key) {
    if (paused || !schedule.admits(key) || !owned.test(key)) {
      return false;
    }
    running.put(
        Thread.currentThread(),
        new Running<>(key, threads.timer().nanos(), System.nanoTime(), false));
    return true;
  }

  private synchronized boolean leave(K key, Outcome outcome, boolean mayGiveUp) {
    running.remove(Thread.currentThread());
    // An interrupt was meant for this call, not the next.
    Thread.interrupted();
    notifyAll();
    signalIfIdle();
    return schedule.end(key, outcome, mayGiveUp);
  }

  private void signalIfIdle() {
    for (var waiter : List.copyOf(idleWaiters)) {
      if (running.values().stream().noneMatch(waiter.getKey())) {
        idleWaiters.remove(waiter);
        waiter.getValue().complete(null);
      }
    }
  }
}
