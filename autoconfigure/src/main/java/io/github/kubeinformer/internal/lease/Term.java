package io.github.kubeinformer.internal.lease;

import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.dispatch.WorkQueue;
import io.github.kubeinformer.internal.resource.ObjectId;

/**
 * Lets calls start from when a Lease is won, and lets them act for as long as it is held.
 * Thread-safe.
 */
public final class Term implements Ownership {

  private final Candidacy candidacy;
  private final Holding holding;

  Term(Candidacy candidacy, Holding holding) {
    this.candidacy = candidacy;
    this.holding = holding;
  }

  @Override
  public boolean mayActOn(ResourceKey key) {
    return holding.covers(key) && candidacy.isLeading();
  }

  /** Returns the keys for which calls may start. */
  public Share share() {
    return holding.share();
  }

  /** Has the term's end close the queue and wait for its calls, and a loss interrupt them. */
  public void track(WorkQueue<ObjectId> queue) {
    holding.calls().track(queue);
  }

  Candidacy candidacy() {
    return candidacy;
  }

  Holding holding() {
    return holding;
  }
}
