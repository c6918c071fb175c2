package io.github.kubeinformer;

/** How the informer learned of an event. */
public enum EventCause {
  /** The object was in the cache when the handler started. */
  INITIAL,
  /** The server announced it. */
  WATCH,
  /** A new list differed from the cache. */
  RELIST,
  /** A namespace, or an optional resource, came or went. */
  SCOPE_CHANGE,
  /** The resync period came round. */
  TIMER
}
