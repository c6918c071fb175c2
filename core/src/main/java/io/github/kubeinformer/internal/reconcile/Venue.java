package io.github.kubeinformer.internal.reconcile;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.ApiServer;
import io.github.kubeinformer.internal.client.resource.ResourceType;
import io.github.kubeinformer.internal.informer.CachedInformer;

/**
 * The cluster of a run's object, and the way to the others.
 *
 * @param <T> the bound type
 * @param informer the one that has the object
 * @param kinds those of the object's cluster
 * @param applier the reconciler that the run is of
 */
record Venue<T extends HasMetadata>(
    CachedInformer<T> informer, Kinds kinds, AllInformers all, Rights rights, Applier applier) {

  Address address(ResourceType type, ResourceKey key) {
    return new Address(kinds.cluster(), type, key);
  }

  Kinds kindsIn(String cluster) {
    return cluster.equals(kinds.cluster()) ? kinds : all.in(cluster);
  }

  /** The object's own cluster is never a later one of the same name. */
  ApiServer server(String cluster) {
    return (cluster.equals(kinds.cluster()) ? informer.cluster() : all.cluster(cluster)).server();
  }
}
