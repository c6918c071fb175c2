package io.github.kubeinformer;

/** What happened to an object. */
public enum EventType {
  /** The object is new to this handler. */
  ADDED,
  /** The object changed. */
  UPDATED,
  /**
   * The object left the informer: it was deleted, stopped matching a selector, or left the scope.
   */
  DELETED,
  /** Nothing happened: the cache is being replayed. */
  RESYNC
}
