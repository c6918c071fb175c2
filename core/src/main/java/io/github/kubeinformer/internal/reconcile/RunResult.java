package io.github.kubeinformer.internal.reconcile;

import io.github.kubeinformer.internal.reconcile.report.Verdict;
import java.time.Duration;
import java.util.Optional;

/** How one run has ended. Its text is for the explanation, and quotes no object's content. */
sealed interface RunResult {
  /** The reconciler has returned normally. */
  record Reconciled(Verdict verdict, Optional<String> heldBack) implements RunResult {
    @Override
    public String toString() {
      return heldBack
          .map(why -> "held back. " + why)
          .orElse(verdict.good() ? "succeeded" : "not ready: " + verdict.reason());
    }
  }

  /** The clean-up is done, and our finalizer is off the object. */
  record Finalized() implements RunResult {
    @Override
    public String toString() {
      return "finalized";
    }
  }

  /** The clean-up has returned normally, but has left something to a later run. */
  record CleaningUp(Optional<String> heldBack) implements RunResult {
    @Override
    public String toString() {
      return heldBack.map(why -> "held back. " + why).orElse("the finalizer has not finished");
    }
  }

  /** The method was ended, and runs again when something that it has read changes. */
  record Waiting(String why) implements RunResult {
    @Override
    public String toString() {
      return "ended early. " + why;
    }
  }

  /** Neither the reconciler nor the finalizer was called. */
  record Skipped(String why) implements RunResult {
    @Override
    public String toString() {
      return "skipped: " + why;
    }
  }

  /** The run was working from an old state. It is retried without a warning. */
  record Conflict() implements RunResult {
    @Override
    public String toString() {
      return "met a conflict";
    }
  }

  /**
   * The run has thrown.
   *
   * @param exception only its class, since a message may quote an object
   * @param retryAfter the delay that the method or the server has asked for, in place of the
   *     back-off
   */
  record Failed(String exception, int attempt, Optional<Duration> retryAfter) implements RunResult {
    @Override
    public String toString() {
      return "failed with " + exception + " at attempt " + attempt;
    }
  }

  /** The run has thrown what no retry would mend. */
  record FailedForGood(String exception) implements RunResult {
    @Override
    public String toString() {
      return "failed for good with " + exception;
    }
  }

  /** The replica was stopping, or had just lost the object. */
  record NotBegun() implements RunResult {
    @Override
    public String toString() {
      return "stopped before it began";
    }
  }

  /** Tells whether the run has come to an end of its own, and so has made all of its reads. */
  default boolean isOrderly() {
    return isWhole() || this instanceof Waiting || this instanceof Skipped;
  }

  /** Tells whether the method has returned, and so has applied all that it wants. */
  default boolean isWhole() {
    return this instanceof Reconciled || this instanceof Finalized || this instanceof CleaningUp;
  }
}
