package io.github.kubeinformer.internal.informer;

import io.github.kubeinformer.InformerStateChangedEvent;

/**
 * What an informer tells the engine. Each method only hands work over, or takes the control lock.
 */
public interface InformerObserver {

  void stateChanged(InformerStateChangedEvent event);

  /** The informer's first sync is over. */
  void synced(String informer);

  /** A handler, or a cluster of a fleet, has come or gone. */
  void changed(String informer);
}
