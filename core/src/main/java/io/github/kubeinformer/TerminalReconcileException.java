package io.github.kubeinformer;

/**
 * Ends a run that would fail the same way again. It is logged and counts as failing, and the object
 * waits for its next cause, such as a change to it or to something that the run read.
 */
public class TerminalReconcileException extends RuntimeException {
  private static final long serialVersionUID = 1;

  /** Makes one with a message for the log. */
  public TerminalReconcileException(String message) {
    super(message);
  }

  /** Makes one with a message for the log, and what was thrown. */
  public TerminalReconcileException(String message, Throwable cause) {
    super(message, cause);
  }
}
