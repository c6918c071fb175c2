package io.github.kubeinformer.internal.watch;

import static io.github.kubeinformer.internal.text.Text.printable;

import io.github.kubeinformer.InformerProblem;
import io.github.kubeinformer.internal.concurrent.Strand;
import java.time.Duration;
import java.util.function.Consumer;

/**
 * Turns one watch's failures into its {@link Condition}, and tells a resource that is gone from one
 * that is refused or briefly not found. Confined to the strand.
 */
final class Troubles {

  private final ApiServer server;
  private final Strand strand;
  private final Target target;
  private final Pacing pacing;
  private final Consumer<Condition> observer;
  private Condition condition = Condition.NEW;
  private boolean seemedAbsent;

  Troubles(
      ApiServer server, Strand strand, Target target, Pacing pacing, Consumer<Condition> observer) {
    this.server = server;
    this.strand = strand;
    this.target = target;
    this.pacing = pacing;
    this.observer = observer;
  }

  Condition condition() {
    return condition;
  }

  /**
   * Records a failure, and later says how long to wait before the next try.
   *
   * @return cancels that
   */
  Runnable report(InformerProblem.Stage stage, Failure failure, Consumer<Duration> retryAfter) {
    if (failure.code() == 403 || failure.code() == 404) {
      Discovery discovery =
          new Discovery(
              server,
              strand,
              target.type().name(),
              verdict -> retryAfter.accept(judge(stage, failure, verdict)));
      discovery.start();
      return discovery::cancel;
    }
    if (failure.kind() == Failure.Kind.SILENT) {
      pacing.timedOut();
    }
    seemedAbsent = false;
    set(condition.with(problem(stage, target, failure)));
    Duration delay = pacing.afterFailure(failure);
    return strand.after(Duration.ZERO, () -> retryAfter.accept(delay))::cancel;
  }

  /** A list was applied. That ends the trouble, unless it is with the watches. */
  void listed(boolean endsTrouble) {
    seemedAbsent = false;
    set(endsTrouble || condition.absent() ? condition.listed().with(null) : condition.listed());
  }

  void clear() {
    seemedAbsent = false;
    set(condition.with(null));
  }

  private Duration judge(InformerProblem.Stage stage, Failure failure, Discovery.Verdict verdict) {
    boolean confirmed = seemedAbsent || condition.absent();
    seemedAbsent = verdict instanceof Discovery.NotServed;
    if (seemedAbsent) {
      Problem gone =
          problem(
              InformerProblem.Stage.DISCOVERY,
              printable(target.type().name()),
              Failure.of(Failure.Kind.NOT_SERVED));
      set(condition.withAbsent(confirmed).with(gone));
      return confirmed ? Pacing.whileAbsent() : Pacing.beforeConfirmingAbsence(condition.filled());
    }
    if (failure.code() == 404 && condition.absent() && verdict instanceof Discovery.Served) {
      // It is being installed just now.
      return Pacing.beforeConfirmingAbsence(false);
    }
    Condition known = verdict instanceof Discovery.Served ? condition.withAbsent(false) : condition;
    set(known.with(problem(stage, target, failure)));
    return pacing.afterFailure(failure);
  }

  private Problem problem(InformerProblem.Stage stage, Object subject, Failure failure) {
    Problem earlier = condition.problem();
    return Problem.of(
        stage,
        subject,
        target.namespace(),
        failure,
        earlier == null ? strand.timer().now() : earlier.since());
  }

  private void set(Condition changed) {
    if (!changed.equals(condition)) {
      condition = changed;
      observer.accept(changed);
    }
  }
}
