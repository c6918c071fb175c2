package io.github.kubeinformer.internal.delivery.queue;

/** Which of the waiting keys goes first. */
public enum Priority {
  /** Real changes. */
  CHANGE,
  /**
   * Initial objects, retries and runs for a change of something that was read, which get at least
   * one turn in ten.
   */
  BACKLOG,
  /** Only when nothing else waits. */
  RESYNC
}
