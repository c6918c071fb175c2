package io.github.kubeinformer.internal.election;

/** What a replica holds a Lease for. */
public enum Role {
  /** All contend for one Lease. */
  LEADER,
  /** Each has a Lease of its own, which says which shards it has. */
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
