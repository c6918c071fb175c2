package io.github.kubeinformer;

/** How the informer learned of an event. */
public enum EventCause {
  /** The object was in the cache when the handler started. */
  INITIAL,
  /** A watch delivered the change. */
  WATCH,
  /** A relist found a difference from the cache. */
  RELIST,
  /** A namespace, a cluster or an optional resource was added to or removed from the informer. */
  SCOPE_CHANGE,
  /** A resync was due. */
  TIMER
}
