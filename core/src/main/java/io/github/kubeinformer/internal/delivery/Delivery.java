package io.github.kubeinformer.internal.delivery;

import static java.util.Objects.requireNonNull;

import io.github.kubeinformer.EventCause;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.delivery.queue.Job;
import io.github.kubeinformer.internal.delivery.queue.Outcome;
import io.github.kubeinformer.internal.delivery.queue.RetryPolicy;
import io.github.kubeinformer.internal.delivery.queue.WorkQueue;
import io.github.kubeinformer.internal.election.ShardSet;
import io.github.kubeinformer.internal.store.Change;
import io.github.kubeinformer.internal.store.ChangeFeed;
import io.github.kubeinformer.internal.store.StoredObject;
import io.github.kubeinformer.internal.support.Deadline;
import io.github.kubeinformer.internal.support.Threads;
import io.github.kubeinformer.internal.support.Wait;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Brings a store's changes to one handler, through a queue of its own. Thread-safe; its lock, which
 * also guards the state of subclasses, is taken after a store's and never held during a call.
 *
 * <p>A delivery starts paused.
 */
public abstract class Delivery {

  private static final Duration WHILE_BEHIND = Duration.ofSeconds(1);

  private final WorkQueue<ObjectId> queue;
  private final Predicate<@Nullable ObjectId> behind;
  private final Threads threads;

  private final CompletableFuture<Void> caughtUp = new CompletableFuture<>();

  // Guarded by this.
  private boolean paused = true;
  private boolean closed;
  private final LastDeletions lastDeletions;
  private @Nullable Resync resync;

  /** The changes that wait for the first snapshot to be taken in, which is the first of them. */
  private @Nullable List<Runnable> deferred;

  private volatile @Nullable ShardFilter filter;

  protected Delivery(DeliveryContext context) {
    this(context, WorkQueue.Limit.of(context.options().concurrency()));
  }

  protected Delivery(DeliveryContext context, WorkQueue.Limit<ObjectId> limit) {
    this.threads = context.threads();
    this.behind = context.behind();
    this.queue =
        new WorkQueue<>(
            limit,
            new RetryPolicy(context.limits().retry(), context.options().maxAttempts()),
            id -> context.ownership().mayActOn(id.key()),
            this::work,
            context.stats(),
            threads);
    this.lastDeletions =
        new LastDeletions(queue, this::owesDeletion, this::update, context.stats());
  }

  /** Takes note of changes. Called under the store's lock. */
  protected abstract void changed(String cluster, List<Change> changes, EventCause cause);

  /**
   * Does slow work for changes with no lock held, and returns what to run under the store's lock.
   */
  protected Runnable prepare(String cluster, List<Change> changes, EventCause cause) {
    return () -> changed(cluster, changes, cause);
  }

  /** Returns a key's job, or null if nothing is owed for it any more. Called under the lock. */
  protected abstract @Nullable Job take(ObjectId key, int attempt);

  /** Tells whether the initial objects have been worked through. Called under the lock. */
  protected abstract boolean isCaughtUp();

  /** Drops everything that is owed. Called under the lock. */
  protected abstract void discard();

  /**
   * Drops what is owed for keys that are another replica's now. Called under the lock.
   *
   * @param living how many of the cached objects have such a key
   */
  protected void forget(Predicate<ObjectId> lost, int living) {}

  /** Takes a deletion that the key's previous owner may not have delivered. */
  void missed(MissedDeletions.Deletion deletion) {}

  /** Hears that the replica has gained keys, whose objects have just come as additions. */
  protected void tookOver() {}

  /** It is an object's turn in the resync period. */
  protected void resync(String cluster, StoredObject state) {}

  synchronized void resyncEvery(Duration period) {
    resync = new Resync(period, threads, filter());
    resync.start();
  }

  /** Subscribes to an informer's feed. The objects that are there now come as additions. */
  final void subscribe(
      ChangeFeed feed, String cluster, ShardSet owned, @Nullable MissedDeletions missed) {
    filter = new ShardFilter(this, feed, cluster, owned, missed);
    tookOver();
  }

  final ShardFilter filter() {
    return requireNonNull(filter);
  }

  /**
   * Queuing each object of a large cache takes long, so that waits until the control lock is free.
   */
  final synchronized void deferChanges() {
    deferred = new ArrayList<>();
    threads.control().afterRelease(this::applyDeferred);
  }

  /** Takes in the changes that have waited, if there are any. */
  protected final synchronized void applyDeferred() {
    List<Runnable> changes = Objects.requireNonNullElse(deferred, List.of());
    deferred = null;
    changes.forEach(this::update);
  }

  boolean isOverflowing() {
    return false;
  }

  /**
   * Tells whether a key is owed a call for an object that has left the cache, which a replica that
   * starts later would not know of. Called under the lock.
   */
  protected boolean owesDeletion(ObjectId key) {
    return false;
  }

  /** Says what is held back, for what and since when. Called with no lock held. */
  protected List<Wait> waits() {
    return List.of();
  }

  /** Tells whether a key's cache has not caught up since this replica took over. */
  protected boolean isBehind(@Nullable ObjectId key) {
    return behind.test(key);
  }

  /** Returns for how long a key's turn must wait, which is zero or less if it need not. */
  protected Duration holdUp(ObjectId key) {
    return Duration.ZERO;
  }

  protected final WorkQueue<ObjectId> queue() {
    return queue;
  }

  /** Under the lock, since a key leaves the queue for a moment between two of its events. */
  final synchronized int backlog() {
    return deferred == null ? queue.size() : 1;
  }

  final int failing() {
    return queue.failing();
  }

  List<ObjectId> failingKeys() {
    return queue.failingKeys();
  }

  protected final synchronized boolean isPaused() {
    return paused;
  }

  final void resume() {
    update(
        () -> {
          paused = false;
          queue.resume();
        });
  }

  /** Starts no more calls, except for {@link #deliverDeletions}. Events go on merging. */
  final void pause() {
    update(
        () -> {
          paused = true;
          if (lastDeletions.isEmpty()) {
            queue.pause();
          } else {
            queue.pauseExcept(lastDeletions::contains);
          }
        });
  }

  /**
   * Delivers the deletions that some keys are owed now, even while paused, and logs those that it
   * cannot. Completes under this delivery's lock.
   */
  final synchronized CompletableFuture<Void> deliverDeletions(
      Predicate<ObjectId> keys, Deadline deadline) {
    applyDeferred();
    CompletableFuture<Void> delivered = lastDeletions.await(keys, deadline);
    if (paused) {
      pause();
    }
    return delivered;
  }

  final synchronized void close() {
    closed = true;
    queue.close();
    lastDeletions.close();
    discard();
    Optional.ofNullable(resync).ifPresent(Resync::stop);
  }

  /** Completes, under this delivery's lock, when the initial objects have been worked through. */
  protected final CompletableFuture<Void> caughtUp() {
    return caughtUp;
  }

  /** Changes what is owed under the lock, unless closed. */
  protected final synchronized void update(Runnable change) {
    if (deferred != null) {
      deferred.add(change);
    } else if (!closed) {
      change.run();
      if (!paused && !caughtUp.isDone() && isCaughtUp()) {
        caughtUp.complete(null);
      }
    }
  }

  private void work(WorkQueue<ObjectId>.Turn turn) {
    Job job;
    synchronized (this) {
      Duration hold = isBehind(turn.key()) ? WHILE_BEHIND : holdUp(turn.key());
      if (hold.compareTo(Duration.ZERO) > 0) {
        turn.postpone(hold);
        return;
      }
      job = closed ? null : take(turn.key(), turn.begin());
    }
    if (job == null) {
      turn.end(Outcome.SKIPPED);
      return;
    }
    Outcome outcome = turn.run(job);
    synchronized (this) {
      boolean givenUp = turn.end(outcome);
      update(() -> job.finish(outcome, givenUp));
      lastDeletions.review(turn.key(), outcome);
    }
  }
}
