package io.github.kubeinformer.internal.delivery;

import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.delivery.queue.HandlerStats;
import io.github.kubeinformer.internal.delivery.queue.Outcome;
import io.github.kubeinformer.internal.delivery.queue.WorkQueue;
import io.github.kubeinformer.internal.support.Deadline;
import io.github.kubeinformer.internal.support.Timer;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Executor;
import java.util.function.Predicate;

/**
 * The deletions that a delivery still has to handle before it stops or gives keys away. Whoever
 * comes next finds all other work in its cache, but knows of no deletion from before its own start.
 * Confined to the delivery's lock, except for {@link #contains}.
 */
final class LastDeletions {
  /** Deletions that have all failed, or wait for a cache, hold up a hand-over only this long. */
  private static final Duration WITHOUT_PROGRESS = Duration.ofSeconds(2);

  /** The deletions that one caller waits for. */
  private final class Batch {
    private final Set<ObjectId> left = ConcurrentHashMap.newKeySet();
    private final Set<ObjectId> failed = new HashSet<>();
    private final CompletableFuture<Void> done = new CompletableFuture<>();
    private final Deadline deadline;
    private Timer.Alarm check = Timer.Alarm.NONE;

    Batch(Deadline deadline) {
      this.deadline = deadline;
    }

    void checkLater() {
      int before = left.size();
      check =
          deadline
              .timer()
              .after(
                  Collections.min(List.of(WITHOUT_PROGRESS, deadline.left())),
                  underLock,
                  () -> {
                    left.removeIf(owed.negate());
                    boolean stalled =
                        left.size() == before
                            && (failed.containsAll(left) || queue.running().isEmpty());
                    if (left.isEmpty() || stalled || deadline.left().isZero()) {
                      end();
                    } else {
                      checkLater();
                    }
                  });
    }

    void end() {
      check.cancel();
      if (batches.remove(this) && !left.isEmpty()) {
        stats.leftUndelivered(left);
      }
      done.complete(null);
    }
  }

  private final WorkQueue<ObjectId> queue;
  private final Predicate<ObjectId> owed;
  private final Executor underLock;
  private final HandlerStats stats;
  private final List<Batch> batches = new CopyOnWriteArrayList<>();

  /** {@code owed} tells whether a key is owed a deletion. */
  LastDeletions(
      WorkQueue<ObjectId> queue, Predicate<ObjectId> owed, Executor underLock, HandlerStats stats) {
    this.queue = queue;
    this.owed = owed;
    this.underLock = underLock;
    this.stats = stats;
  }

  /** Completes when the deletions that these keys are owed now have been handled, or logged. */
  CompletableFuture<Void> await(Predicate<ObjectId> keys, Deadline deadline) {
    Batch batch = new Batch(deadline);
    queue.keys().stream().filter(keys.and(owed)).forEach(batch.left::add);
    if (batch.left.isEmpty()) {
      batch.end();
    } else {
      batches.add(batch);
      batch.left.forEach(queue::hurry);
      batch.checkLater();
    }
    return batch.done;
  }

  boolean isEmpty() {
    return batches.isEmpty();
  }

  boolean contains(ObjectId key) {
    return batches.stream().anyMatch(batch -> batch.left.contains(key));
  }

  /** Says that a key has had a turn. */
  void review(ObjectId key, Outcome outcome) {
    for (Batch batch : batches) {
      if (outcome == Outcome.FAILED) {
        batch.failed.add(key);
      }
      if (!owed.test(key) && batch.left.remove(key) && batch.left.isEmpty()) {
        batch.end();
      }
    }
  }

  void close() {
    batches.forEach(Batch::end);
  }
}
