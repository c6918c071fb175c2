package io.github.kubeinformer.internal.watch.protocol;

import static io.github.kubeinformer.internal.support.Text.printable;

import io.github.kubeinformer.InformerProblem;
import io.github.kubeinformer.internal.client.Failure;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.client.resource.Target;
import io.github.kubeinformer.internal.support.Timer;
import java.time.Duration;
import java.time.Instant;

/** The moves between phases that every part of the protocol makes. */
final class Transitions {
  /** About four seconds of back-off, which outlasts the 429 of a resource that is starting up. */
  private static final int LASTING_FAILURES = 4;

  private final Target target;
  private final WatchLength length;
  private final Timer clock;

  Transitions(Target target, WatchLength length, Timer clock) {
    this.target = target;
    this.length = length;
    this.clock = clock;
  }

  /** Goes on to a request, or to a list if one is needed first. */
  WatchState enter(WatchState state, Phase next) {
    boolean midList =
        (next instanceof Phase.Listing && !next.equals(Phase.FIRST_PAGE))
            || (next instanceof Phase.Connecting connecting && connecting.listHeld());
    if (next.equals(Phase.FIRST_PAGE)
        || (!midList && (state.relistWanted() || state.condition().lapsed()))) {
      return state
          .wantingRelist(false)
          .with(Phase.FIRST_PAGE)
          .with(state.catchUp().during(Phase.FIRST_PAGE));
    } else if (next instanceof Phase.Connecting watch
        && !midList
        && state.catchUp() instanceof CatchUp.Wanted) {
      // By way of a wait, since the phase before may be an equal probe that was sent too early.
      return state.with(new Phase.Waiting(Duration.ZERO, new Phase.Probing(watch.version(), true)));
    }
    WatchState entered = state.with(next).with(state.catchUp().during(next));
    return next instanceof Phase.Connecting
        ? entered.with(new WatchState.Attempt(clock.nanos(), lengthOfWatch(entered)))
        : entered;
  }

  private Duration lengthOfWatch(WatchState state) {
    Evidence evidence = state.evidence();
    // Whatever has been ending watches early could pass for the server's ending the shortest.
    if (state.catchUp() instanceof CatchUp.ByWatch && evidence.fruitless() == 0) {
      return WatchLength.SHORTEST;
    } else if (evidence.isHistoryInDoubt()) {
      return WatchLength.beforeRelist();
    }
    boolean brief =
        state.route().buffered()
            || state.catchUp() instanceof CatchUp.Postponed
            || evidence.fruitless() > 0
            || clock.since(evidence.provenAt()).compareTo(WatchLength.RECENT) > 0;
    return brief ? WatchLength.BRIEF : length.next();
  }

  /** Returns the phase that follows a time in which no watch was open. */
  static Phase afterGap(WatchState state, String version) {
    return state.route().isEndless() ? Phase.FIRST_PAGE : new Phase.Probing(version, false);
  }

  /** Backs off from a failure that is nothing to report, as long as it does not happen again. */
  WatchState excuse(WatchState state, Failure failure, Phase next) {
    Pacing pacing = state.pacing().failed(failure, clock.nanos());
    return state
        .with(pacing)
        .with(new Phase.Waiting(pacing.delay(failure), next, !failure.retryAfter().isZero()));
  }

  /**
   * Reports a failure and backs off, but first tells a resource that is gone from a refused one.
   */
  WatchState fail(WatchState state, InformerProblem.Stage stage, Failure failure, Phase next) {
    WatchState counted = state.counting(Traffic.ERROR);
    return failure.code() == 403 || failure.code() == 404
        ? counted.with(new Phase.Discovering(stage, failure, next))
        : report(counted, state.condition().presence().unconfirmed(), stage, failure, next);
  }

  WatchState discovered(WatchState state, Phase.Discovering asked, Presence.Verdict verdict) {
    Condition before = state.condition();
    Presence presence = before.presence().after(verdict);
    if (verdict instanceof Presence.NotServed missing) {
      Problem gone =
          Problem.of(
              InformerProblem.Stage.DISCOVERY,
              printable(target.type().name()) + ObjectId.in(target.cluster()),
              target.namespace(),
              missing.failure(),
              since(before));
      boolean proven = presence == Presence.ABSENT && !(state.catchUp() instanceof CatchUp.Wanted);
      return state
          .with(proven ? new CatchUp.None() : state.catchUp())
          .with(before.with(presence).with(gone))
          .with(new Phase.Waiting(presence.nextLook(before.filled()), asked.next()));
    } else if (asked.failure().code() == 404 && before.absent() && presence != Presence.ABSENT) {
      // It is being installed just now.
      return state.with(new Phase.Waiting(Presence.DOUBTED.nextLook(false), asked.next()));
    }
    return report(state, presence, asked.stage(), asked.failure(), asked.next());
  }

  private WatchState report(
      WatchState state,
      Presence presence,
      InformerProblem.Stage stage,
      Failure failure,
      Phase next) {
    WatchState waiting = excuse(state, failure, next);
    Problem problem =
        Problem.of(stage, target, target.namespace(), failure, since(state.condition()));
    return waiting
        .with(failure.isTimeout() ? waiting.pacing().morePatient() : waiting.pacing())
        .with(
            state
                .condition()
                .with(presence)
                .with(
                    waiting.pacing().failures() >= LASTING_FAILURES
                        ? problem.asLasting()
                        : problem));
  }

  private Instant since(Condition condition) {
    return condition.problem() == null ? clock.now() : condition.problem().since();
  }
}
