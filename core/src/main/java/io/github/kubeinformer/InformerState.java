package io.github.kubeinformer;

/** Whether an informer's cache can be trusted. */
public enum InformerState {
  /** The cache is not filled yet, and reads throw. */
  SYNCING,
  /** The cache is filled and follows the server. */
  SYNCED,
  /** The cache is filled and readable, but some or all of it is not being updated. */
  STALE,
  /** The server does not serve the resource. */
  ABSENT,
  /** The informer is closed, or its application context is stopped or paused. */
  STOPPED
}
