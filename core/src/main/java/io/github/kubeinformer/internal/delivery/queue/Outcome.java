package io.github.kubeinformer.internal.delivery.queue;

/** How one turn of a key went. */
public enum Outcome {
  SUCCEEDED,
  /** It is tried again, unless it was the last attempt or newer work has come. */
  FAILED,
  /** It met newer state. That is tried again too, but is nothing to log or count. */
  CONFLICT,
  /** It would fail the same way again, so the key waits, as a failing one, for newer work. */
  TERMINAL,
  /** There was nothing to call, which counts neither way. */
  SKIPPED,
  /** The queue was paused, or the key no longer ours, just before the call. */
  NOT_CALLED
}
