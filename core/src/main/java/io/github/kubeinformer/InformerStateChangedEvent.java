package io.github.kubeinformer;

import java.util.Optional;

/**
 * The Spring application event for each change of an informer's state. Events are published in
 * order, on a handler thread.
 */
public interface InformerStateChangedEvent {

  /** Returns the informer's name. */
  String informer();

  /** Returns the state that it left. */
  InformerState previous();

  /** Returns the state that it entered. */
  InformerState state();

  /** Returns the problem behind the change, if one is. */
  Optional<InformerProblem> problem();

  /** Returns the cluster that the informer is in. The application's own is {@code local}. */
  String cluster();
}
