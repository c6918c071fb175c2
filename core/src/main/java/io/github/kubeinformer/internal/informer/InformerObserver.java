package io.github.kubeinformer.internal.informer;

import io.github.kubeinformer.InformerStateChangedEvent;
import io.github.kubeinformer.internal.delivery.PartitionId;
import io.github.kubeinformer.internal.store.Store;
import org.jspecify.annotations.Nullable;

/** What an informer tells whoever runs it. Called under the informer's lock, or its handlers'. */
public interface InformerObserver {
  void stateChanged(InformerStateChangedEvent event);

  /** A partition's objects are in this store from now on; null for none. */
  default void shown(PartitionId partition, @Nullable Store store) {}

  /** It has a problem, and has never been readable. */
  default void failedToSync() {}

  /** Reads have stopped throwing, for the first time. */
  void becameReadable(String informer);

  /** A handler, or a cluster of a fleet, has come or gone. This only hands work over. */
  void handlersChanged(String informer);
}
