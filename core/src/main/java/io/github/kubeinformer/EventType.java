package io.github.kubeinformer;

/** What happened to an object. */
public enum EventType {
  /** It is new to this handler. */
  ADDED,
  /** It changed. */
  UPDATED,
  /** It left the informer: it was deleted, stopped matching a selector, or left the scope. */
  DELETED,
  /** Nothing happened: the cache is being replayed. */
  RESYNC
}
