package io.github.kubeinformer.internal.election;

/** What a replica holds a Lease for. */
public enum Role {
  /** All replicas contend for one Lease. */
  LEADER,
  /** Each replica has a Lease of its own, which lists the shards that it owns. */
  SHARDS;

  String title() {
    return this == LEADER ? "the leader" : "sharing the work";
  }

  String rights() {
    return this == LEADER
        ? "get, create and patch on it"
        : "get, list, create, patch and delete on Leases";
  }
}
