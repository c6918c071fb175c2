package io.github.kubeinformer.internal.reconcile;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.resource.ObjectId;

/**
 * The cluster of a run's object, which is where the run writes.
 *
 * @param <T> the bound type
 * @param informer the one that has the object
 */
record Venue<T extends HasMetadata>(CachedInformer<T> informer, Kinds kinds, Rights rights) {
  ObjectId id(Address address) {
    return new ObjectId(informer.cluster().name(), address.key());
  }
}
