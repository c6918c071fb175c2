package io.github.kubeinformer.internal.election;

import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.delivery.queue.WorkQueue;
import java.util.function.BooleanSupplier;

/**
 * The time for which this replica holds a Lease. Calls may start once the Lease is won, and may act
 * while it is held. Thread-safe.
 */
public final class Term implements Ownership {

  private final Candidacy candidacy;
  private final OwnedShards ownedShards;

  Term(Candidacy candidacy, OwnedShards ownedShards) {
    this.candidacy = candidacy;
    this.ownedShards = ownedShards;
  }

  @Override
  public boolean mayActOn(ResourceKey key) {
    return ownedShards.covers(key) && candidacy.isLeading();
  }

  /** A shard can come back within a term, while a call from before its loss still runs. */
  @Override
  public BooleanSupplier tenureOf(ResourceKey key) {
    long gain = ownedShards.gainOf(key);
    return () -> mayActOn(key) && ownedShards.gainOf(key) == gain;
  }

  /** Returns the keys for which calls may start. */
  @Override
  public ShardSet share() {
    return ownedShards.share();
  }

  /** Has the term's end close the queue and wait for its calls, and a loss interrupt them. */
  @Override
  public void track(WorkQueue<ObjectId> queue, Deletions deletions) {
    ownedShards.track(queue, deletions);
  }

  Candidacy candidacy() {
    return candidacy;
  }

  OwnedShards ownedShards() {
    return ownedShards;
  }
}
