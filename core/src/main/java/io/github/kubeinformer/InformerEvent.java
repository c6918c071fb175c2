package io.github.kubeinformer;

import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.Optional;

/**
 * What happened to one object. Each call gets its own event and its own objects.
 *
 * @param <T> the Java type that objects are bound to
 */
public interface InformerEvent<T extends HasMetadata> {

  /** Returns what happened. */
  EventType type();

  /** Returns the object's key. */
  ResourceKey key();

  /** Returns the object's latest state; for a deletion, its last known one. */
  T resource();

  /** Returns, for an update, the last state that this handler accepted. Decoded only if asked. */
  Optional<T> previous();

  /** Returns how the informer learned of it. */
  EventCause cause();

  /** Returns the number of this try, from 1. A newer event starts again at 1. */
  int attempt();

  /**
   * Tells whether the handler may have missed a state of this object before this one: states were
   * merged, an event was given up or did not fit, the informer had to list again, or this replica
   * has just taken the object over.
   */
  boolean afterGap();

  /** Returns the name of the object's cluster, which is {@code local} for the application's own. */
  String cluster();
}
