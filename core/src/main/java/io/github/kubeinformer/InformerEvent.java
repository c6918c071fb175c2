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

  /** Returns the object's latest state, or its last known state for a deletion. */
  T resource();

  /**
   * Returns, for an update or a deletion, the last state that this handler accepted: handled
   * without throwing, or filtered out. It is empty for a deletion only if the handler accepted no
   * state of the object. The state is decoded only when this method is called.
   */
  Optional<T> previous();

  /** Returns how the informer learned of the event. */
  EventCause cause();

  /** Returns the number of this try, from 1. A newer event starts again at 1. */
  int attempt();

  /**
   * Tells whether the handler may have missed an earlier state of this object. That is so if states
   * were merged, an event was given up, a state could not be bound, the informer had to relist, or
   * this replica has just taken the object over.
   */
  boolean afterGap();

  /** Returns the name of the object's cluster, which is {@code local} for the application's own. */
  String cluster();
}
