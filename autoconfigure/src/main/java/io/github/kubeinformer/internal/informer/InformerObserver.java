package io.github.kubeinformer.internal.informer;

import io.github.kubeinformer.InformerStateChangedEvent;

/** What an informer tells whoever runs it. Called under the informer's lock, or its handlers'. */
public interface InformerObserver {
  void stateChanged(InformerStateChangedEvent event);

  /** Reads have stopped throwing, for the first time. */
  void becameReadable(String informer);

  /** A handler has come or gone. This only hands work over. */
  void handlersChanged(String informer);
}
