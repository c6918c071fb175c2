package io.github.kubeinformer;

import java.util.Optional;

/**
 * The Spring application event for each change of an informer's state. Events are published in
 * order, on a handler thread.
 */
public interface InformerStateChangedEvent {

  /** Returns the informer's name. */
  String informer();

  /** Returns the informer's state before the change. */
  InformerState previous();

  /** Returns the informer's state after the change. */
  InformerState state();

  /** Returns the problem that caused the change, if any. */
  Optional<InformerProblem> problem();

  /** Returns the cluster that the informer is in. The application's own is {@code local}. */
  String cluster();
}
