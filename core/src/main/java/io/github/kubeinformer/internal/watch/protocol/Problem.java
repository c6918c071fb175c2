package io.github.kubeinformer.internal.watch.protocol;

import io.github.kubeinformer.InformerProblem;
import io.github.kubeinformer.internal.client.Failure;
import java.time.Instant;
import java.util.Optional;

/**
 * A failure, in words for an operator.
 *
 * @param lasting whether the problem is not expected to pass within seconds
 */
public record Problem(
    Stage stage,
    Optional<String> namespace,
    String message,
    String cure,
    Instant since,
    Nature nature,
    boolean lasting)
    implements InformerProblem {

  /** The kinds of problem that users of a watch treat differently. */
  public enum Nature {
    /** The resource is not served. */
    ABSENCE,
    /** The server will go on refusing until somebody changes something. */
    REFUSAL,
    /** The server cannot be reached, so any other request would hang or fail too. */
    OUTAGE,
    OTHER
  }

  /** The subject is what was asked for, such as "pods in namespace 'shop'". */
  public static Problem of(
      Stage stage, Object subject, String namespace, Failure failure, Instant since) {
    Diagnosis words = Diagnosis.of(stage, subject, failure);
    boolean refused =
        failure.code() == 403
            || failure.code() == 405
            || failure.kind() == Failure.Kind.UNWATCHABLE;
    Nature unrefused = failure.isOutage() ? Nature.OUTAGE : Nature.OTHER;
    Nature present = refused ? Nature.REFUSAL : unrefused;
    return new Problem(
        stage,
        Optional.of(namespace).filter(name -> !name.isEmpty()),
        words.message(),
        words.cure(),
        since,
        failure.kind() == Failure.Kind.NOT_SERVED ? Nature.ABSENCE : present,
        refused || failure.isTimeout());
  }

  /**
   * Makes a problem that does not come from a failed request, such as a mistake in the settings or
   * a stall.
   */
  public static Problem of(
      Stage stage, String namespace, String message, String cure, Instant since) {
    return new Problem(
        stage,
        Optional.of(namespace).filter(name -> !name.isEmpty()),
        message,
        cure,
        since,
        Nature.OTHER,
        true);
  }

  public boolean isAbsence() {
    return nature == Nature.ABSENCE;
  }

  Problem asLasting() {
    return new Problem(stage, namespace, message, cure, since, nature, true);
  }

  @Override
  public String toString() {
    return message + " " + cure;
  }
}
