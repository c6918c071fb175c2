package io.github.kubeinformer;

/**
 * The Spring application event for a change in this replica's {@linkplain InformerLeadership
 * leadership or shards}. Events are published in order, on a handler thread. Listening for them
 * does not make the replica join an election.
 */
public interface InformerLeadershipChangedEvent {

  /** Tells whether this replica is the leader after the change. */
  boolean isLeader();

  /** Returns how many shards this replica owns after the change. */
  int ownedShards();
}
