package io.github.kubeinformer.internal.dispatch;

/** How one turn of a key went. */
public enum Outcome {
  SUCCEEDED,
  /** It is tried again, unless it was the last attempt or newer work has come. */
  FAILED,
  /** There was nothing to call, which counts neither way. */
  SKIPPED,
  /** The queue was paused, or the key no longer ours, just before the call. */
  NOT_CALLED
}
