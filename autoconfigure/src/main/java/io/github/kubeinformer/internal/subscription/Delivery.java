package io.github.kubeinformer.internal.subscription;

import io.github.kubeinformer.HandlerOptions;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.concurrent.Threads;
import io.github.kubeinformer.internal.dispatch.HandlerStats;
import io.github.kubeinformer.internal.dispatch.Job;
import io.github.kubeinformer.internal.dispatch.Outcome;
import io.github.kubeinformer.internal.dispatch.RetryPolicy;
import io.github.kubeinformer.internal.dispatch.WorkQueue;
import io.github.kubeinformer.internal.lease.Ownership;
import io.github.kubeinformer.internal.store.Store;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Brings a store's changes to one handler, through a queue of its own. Thread-safe; its lock, which
 * also guards the state of subclasses, is taken after a store's and never held during a call.
 *
 * <p>A delivery starts paused.
 */
public abstract class Delivery implements Store.Listener {
  /** What a subclass makes of one turn. */
  public interface Call extends Job {
    /** Called under the lock. */
    void finish(Outcome outcome, boolean givenUp);
  }

  private final WorkQueue<ResourceKey> queue;
  private final CompletableFuture<Void> caughtUp = new CompletableFuture<>();

  // Guarded by this.
  private boolean paused = true;
  private boolean closed;

  protected Delivery(
      HandlerOptions options, Ownership ownership, HandlerStats stats, Threads threads) {
    this.queue =
        new WorkQueue<>(
            options.concurrency(),
            RetryPolicy.upTo(options.maxAttempts()),
            ownership::mayActOn,
            this::work,
            stats,
            threads);
  }

  /** Returns null if nothing is owed any more. Called under the lock, as the next two are. */
  protected abstract @Nullable Call take(ResourceKey key, int attempt);

  protected abstract boolean isCaughtUp();

  protected abstract void discard();

  /** Starts the resync period. The supplier gives the stores that this delivery listens to. */
  protected abstract void resyncEvery(Duration period, Supplier<List<Store>> stores);

  /** Returns for how long a key's turn must wait, which is zero or less if it need not. */
  protected Duration holdUp(ResourceKey key) {
    return Duration.ZERO;
  }

  protected final WorkQueue<ResourceKey> queue() {
    return queue;
  }

  /** Under the lock, since a key leaves the queue for a moment between two of its events. */
  final synchronized int backlog() {
    return queue.size();
  }

  final int failing() {
    return queue.failing();
  }

  List<ResourceKey> failingKeys() {
    return queue.failingKeys();
  }

  final void resume() {
    update(
        () -> {
          paused = false;
          queue.resume();
        });
  }

  /** Starts no more calls. Events go on merging. */
  final synchronized void pause() {
    paused = true;
    queue.pause();
  }

  final synchronized void close() {
    closed = true;
    queue.close();
    discard();
  }

  /** Completes, under this delivery's lock, when the initial objects have been worked through. */
  final CompletableFuture<Void> caughtUp() {
    return caughtUp;
  }

  /** Changes what is owed under the lock, unless closed. */
  protected final synchronized void update(Runnable change) {
    if (!closed) {
      change.run();
      if (!paused && !caughtUp.isDone() && isCaughtUp()) {
        caughtUp.complete(null);
      }
    }
  }

  private void work(WorkQueue<ResourceKey>.Turn turn) {
    Call call;
    synchronized (this) {
      Duration hold = holdUp(turn.key());
      if (hold.compareTo(Duration.ZERO) > 0) {
        turn.postpone(hold);
        return;
      }
      call = closed ? null : take(turn.key(), turn.begin());
    }
    if (call == null) {
      turn.end(Outcome.SKIPPED);
      return;
    }
    Outcome outcome = turn.run(call);
    synchronized (this) {
      boolean givenUp = turn.end(outcome);
      update(() -> call.finish(outcome, givenUp));
    }
  }
}
