package io.github.kubeinformer.internal.election;

import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.delivery.queue.WorkQueue;

/** Whether this replica may act on a key. */
public interface Ownership {
  Ownership ALWAYS = key -> true;

  /** Answers for this instant, quickly and without a lock. */
  boolean mayActOn(ResourceKey key);

  /** Returns the shards whose keys this replica may act on, for as long as the term lasts. */
  default ShardSet share() {
    return ShardSet.ALL;
  }

  /**
   * Has the queue closed when the term ends, and its calls awaited before a shard is handed over.
   */
  default void track(WorkQueue<ObjectId> queue) {}
}
