package io.github.kubeinformer.internal.informer;

import io.github.kubeinformer.InformerStateChangedEvent;

/**
 * Receives what an informer tells the engine. The caller may hold locks, so no method may block or
 * run the user's code.
 */
public interface InformerObserver {

  void stateChanged(InformerStateChangedEvent event);

  /** Says that the informer's first sync is over. Is called under the control lock. */
  void synced(String informer);

  /** Says that a handler, or a cluster of a fleet, has been added or removed. */
  void changed(String informer);
}
