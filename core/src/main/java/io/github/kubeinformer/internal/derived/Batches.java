package io.github.kubeinformer.internal.derived;

import io.github.kubeinformer.internal.support.Timer;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.concurrent.CompletableFuture;

/**
 * Counts a view's pending work in the order in which it came, so that a reader can wait for what is
 * pending now and for nothing later. Confined to its delivery's lock.
 */
final class Batches {
  /** The work that came between two readers. */
  static final class Batch {
    private final CompletableFuture<Void> done = new CompletableFuture<>();
    private int pending;
  }

  private final Timer timer;
  private final Deque<Batch> awaited = new ArrayDeque<>(0);
  private Batch newest = new Batch();
  private int pending;
  private long lastProgress;

  Batches(Timer timer) {
    this.timer = timer;
  }

  /** Counts one piece of work until it is {@linkplain #settle settled}. */
  Batch add() {
    if (pending++ == 0) {
      lastProgress = timer.nanos();
    }
    newest.pending++;
    return newest;
  }

  void settle(Batch batch) {
    pending--;
    batch.pending--;
    while (!awaited.isEmpty() && awaited.peek().pending == 0) {
      awaited.poll().done.complete(null);
    }
  }

  /** Completes, under the delivery's lock, when all work that is pending now has been settled. */
  CompletableFuture<Void> whenSettled() {
    if (newest.pending > 0) {
      awaited.add(newest);
      newest = new Batch();
    }
    return awaited.isEmpty() ? CompletableFuture.completedFuture(null) : awaited.getLast().done;
  }

  /** Says that a call has ended. Removals do not count, since they go on while a call is stuck. */
  void noteProgress() {
    lastProgress = timer.nanos();
  }

  /** Returns for how long work has been pending with no progress. */
  Duration stalledFor() {
    return pending == 0 ? Duration.ZERO : timer.since(lastProgress);
  }

  /** Lets all readers go on, though the work is not done. */
  void releaseReaders() {
    awaited.forEach(batch -> batch.done.complete(null));
  }
}
