package io.github.kubeinformer.internal.client.resource;

import java.util.Set;

/** Which clusters an informer is in. */
public sealed interface Placement {

  record One(String cluster) implements Placement {}

  /** A fleet of these, all of which must sync. */
  record Some(Set<String> clusters) implements Placement {}

  /** A fleet that follows the clusters as they come and go. */
  record All() implements Placement {}

  default boolean isFleet() {
    return !(this instanceof One);
  }

  default boolean includes(String cluster) {
    return this instanceof Some some
        ? some.clusters().contains(cluster)
        : this instanceof All || equals(new One(cluster));
  }

  /** Tells whether no other cluster could come to be included. */
  default boolean isAllOf(Set<String> clusters) {
    return this instanceof Some some ? clusters.containsAll(some.clusters()) : this instanceof One;
  }
}
