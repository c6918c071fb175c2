package io.github.kubeinformer.internal.informer.tracking;

import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.store.StoredObject;
import java.util.Optional;

/** What a run reads from: an informer's cache, or a list of informers. Thread-safe. */
public interface ReadSource {

  DependencyIndex dependents();

  /** Says why a read that is made now could be incomplete. Call with no lock held. */
  default Optional<Gap> gapIn(Read read) {
    return Optional.empty();
  }

  /** Returns the object that a read would give now. */
  default Optional<StoredObject> find(ResourceKey key) {
    return Optional.empty();
  }
}
