package io.github.kubeinformer.internal.election;

import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.delivery.queue.WorkQueue;
import io.github.kubeinformer.internal.support.Deadline;
import java.util.concurrent.CompletableFuture;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;

/** Whether this replica may act on a key. */
public interface Ownership {
  Ownership ALWAYS = key -> true;

  /** The deletions that wait in one queue. */
  interface Deletions {
    /** Completes, by the deadline and under a lock, once those of some keys have been delivered. */
    CompletableFuture<Void> deliver(Predicate<ObjectId> keys, Deadline deadline);
  }

  /** Answers for this instant, quickly and without a lock. */
  boolean mayActOn(ResourceKey key);

  /** Returns a test like {@link #mayActOn} that fails for good once the key has been lost. */
  default BooleanSupplier tenureOf(ResourceKey key) {
    return () -> mayActOn(key);
  }

  /** Returns the shards whose keys this replica may act on, for as long as the term lasts. */
  default ShardSet share() {
    return ShardSet.ALL;
  }

  /**
   * Has the queue closed when the term ends, and its deletions and calls awaited before a
   * hand-over.
   */
  default void track(WorkQueue<ObjectId> queue, Deletions deletions) {}
}
