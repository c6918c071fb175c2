package io.github.kubeinformer.internal.options;

/** What the engine's {@code DELETED} events can do for the adapter of fabric8's handlers. */
public interface MissedState {

  /**
   * Makes the call if the handler has not accepted the deleted object's last state. A call that
   * returns is not made again when the deletion is retried. One that throws fails the deletion's
   * first few attempts, and is then only logged.
   *
   * @return false if the handler is left with an earlier state, or with none
   */
  boolean deliverIfMissed(Runnable call);
}
