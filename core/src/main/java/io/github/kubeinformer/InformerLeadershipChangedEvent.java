package io.github.kubeinformer;

/**
 * The Spring application event for a change in what {@link InformerLeadership} answers. Events are
 * published in order, on a handler thread. Listening does not make the replica stand.
 */
public interface InformerLeadershipChangedEvent {

  /** Tells whether this replica leads now. */
  boolean isLeader();

  /** Returns how many shards it has now. */
  int ownedShards();
}
