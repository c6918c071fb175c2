package io.github.kubeinformer;

/**
 * Ends a run that a retry would not fix. The exception is logged, and the object counts as failing.
 * It is not reconciled again until the next trigger, such as a change to the object or to something
 * that the run read.
 *
 * <p>If the reconciler keeps a {@linkplain InformerReconciler#condition condition}, the message is
 * also written to that condition and to an Event, so it must hold no secret.
 */
public class TerminalReconcileException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** Creates the exception with a message. */
  public TerminalReconcileException(String message) {
    super(message);
  }

  /** Creates the exception with a message and a cause. */
  public TerminalReconcileException(String message, Throwable cause) {
    super(message, cause);
  }
}
