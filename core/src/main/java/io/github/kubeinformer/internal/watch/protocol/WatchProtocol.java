package io.github.kubeinformer.internal.watch.protocol;

import static io.github.kubeinformer.internal.support.Text.printable;

import io.github.kubeinformer.InformerProblem;
import io.github.kubeinformer.internal.client.Failure;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.client.resource.Target;
import io.github.kubeinformer.internal.support.Text;
import io.github.kubeinformer.internal.support.Timer;
import java.time.Duration;
import java.time.Instant;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a cache equal to the server's objects, and never gives up. It only computes the next state
 * from the last state, a signal and the time. The driver sends the request that each {@link Phase}
 * stands for.
 */
public final class WatchProtocol {
  private static final Logger log = LoggerFactory.getLogger(WatchProtocol.class);

  /** About four seconds of back-off, which outlasts the 429 of a resource that is starting up. */
  private static final int LASTING_FAILURES = 4;

  /**
   * The next state, and what the driver has to do about it.
   *
   * @param completedList the resource version of a list that is now complete, and is to be
   *     published
   * @param beginsPhase whether to cancel the request or wait that is under way, and begin that of
   *     the new phase
   * @param changesCondition whether the watch's users are to be told of a new {@link Condition}
   */
  public record Step(
      WatchState state,
      Optional<String> completedList,
      boolean beginsPhase,
      boolean changesCondition) {}

  private final Target target;
  private final WatchLength length;
  private final Timer clock;
  private final WatchRound round;
  private final BooleanSupplier isOldServer;

  /**
   * The clock is only read: the protocol schedules nothing. {@code isOldServer} tells whether the
   * server is known to be from before Kubernetes 1.31.
   */
  public WatchProtocol(
      Target target, WatchLength length, Timer clock, BooleanSupplier isOldServer) {
    this.isOldServer = isOldServer;
    this.target = target;
    this.clock = clock;
    this.length = length;
    this.round = new WatchRound(target, length, clock, this);
  }

  /** A signal that means nothing in the present phase changes nothing. */
  public Step step(WatchState before, Signal signal) {
    Optional<String> completedList = WatchRound.listCompletedBy(before, signal);
    WatchState after =
        next(completedList.isPresent() ? WatchRound.withListApplied(before) : before, signal);
    // An open watch carries on the request that asked for it.
    boolean beginsPhase =
        !(after.phase() instanceof Phase.Watching) && !after.phase().equals(before.phase());
    return new Step(
        after, completedList, beginsPhase, !after.condition().equals(before.condition()));
  }

  private WatchState next(WatchState state, Signal signal) {
    Phase phase = state.phase();
    if (signal instanceof Signal.Command command) {
      return obey(state, command);
    } else if (phase instanceof Phase.Watching watching) {
      return round.watching(state, watching, signal);
    } else if (phase instanceof Phase.Connecting connecting) {
      return round.connecting(state, connecting, signal);
    } else if (phase instanceof Phase.Listing listing) {
      return listing(state, listing, signal);
    } else if (phase instanceof Phase.Probing probing) {
      return probing(state, probing, signal);
    } else if (phase instanceof Phase.Waiting waiting && signal instanceof Signal.Elapsed) {
      return enter(state, waiting.next());
    } else if (phase instanceof Phase.Discovering asked
        && signal instanceof Signal.Discovered answer) {
      return discovered(state, asked, answer.verdict());
    }
    return state;
  }

  private WatchState obey(WatchState state, Signal.Command command) {
    Phase phase = state.phase();
    return switch (command) {
      // Nobody expects a cache to follow the server while it is stopped.
      case START ->
          phase instanceof Phase.Stopped stopped
              ? enter(state.with(state.evidence().currentAt(clock.nanos())), stopped.next())
              : state;
      case STOP ->
          state
              .with(state.evidence().awayFrom(clock.nanos()))
              .with(new Phase.Stopped(resumption(state, phase)));
      // A relist does not shorten a back-off.
      case RELIST ->
          phase instanceof Phase.Watching
              ? enter(state, Phase.FIRST_PAGE)
              : state.wantingRelist(true);
      case CATCH_UP -> catchUp(state);
      case HURRY -> phase instanceof Phase.Waiting waiting ? enter(state, waiting.next()) : state;
      case RECOVER ->
          phase instanceof Phase.Stopped
              ? state.with(new Phase.Stopped(Phase.FIRST_PAGE))
              : fail(
                  state,
                  InformerProblem.Stage.LIST,
                  Failure.of(Failure.Kind.INTERNAL),
                  Phase.FIRST_PAGE);
    };
  }

  /**
   * Starts to catch up. An endless watch counts as caught up while it is open, because it can prove
   * nothing more.
   */
  private WatchState catchUp(WatchState state) {
    WatchState wanted = state.with(new CatchUp.Wanted());
    if (state.phase() instanceof Phase.Waiting waiting && !waiting.demanded()) {
      return enter(wanted, waiting.next());
    }
    if (!(state.phase() instanceof Phase.Watching watching)) {
      return wanted;
    }
    return state.route().isEndless()
        ? state
        : enter(wanted, new Phase.Probing(watching.version(), true));
  }

  /** Returns where to carry on after a stop, in which a list that is under way is dropped. */
  private static Phase resumption(WatchState state, Phase phase) {
    if (phase instanceof Phase.Stopped stopped) {
      return stopped.next();
    } else if (phase instanceof Phase.Waiting waiting) {
      return resumption(state, waiting.next());
    } else if (phase instanceof Phase.Discovering discovering) {
      return resumption(state, discovering.next());
    } else if (phase instanceof Phase.Watching watching) {
      return afterGap(state, watching.version());
    } else if (phase instanceof Phase.Probing probing) {
      return afterGap(state, probing.version());
    } else if (phase instanceof Phase.Connecting connecting && !connecting.listHeld()) {
      return afterGap(state, connecting.version());
    }
    return Phase.FIRST_PAGE;
  }

  private WatchState listing(WatchState state, Phase.Listing page, Signal signal) {
    if (signal instanceof Signal.Failed failed) {
      // A busy server is not asked for the earlier pages again.
      Phase retry = failed.failure().code() == 429 ? page : Phase.FIRST_PAGE;
      return fail(state, InformerProblem.Stage.LIST, failed.failure(), retry);
    } else if (!(signal instanceof Signal.Listed listed)) {
      return state;
    } else if (listed.continueToken().isEmpty()) {
      long now = clock.nanos();
      return enter(
          state.with(state.evidence().currentAt(now).checked(now)),
          new Phase.Connecting(listed.version(), true));
    } else if (listed.continueToken().equals(page.continueToken())) {
      Failure loop = Failure.of(Failure.Kind.MALFORMED, "the same page twice");
      return fail(state, InformerProblem.Stage.LIST, loop, Phase.FIRST_PAGE);
    } else {
      return state.with(new Phase.Listing(listed.continueToken()));
    }
  }

  private WatchState probing(WatchState state, Phase.Probing probe, Signal signal) {
    if (signal instanceof Signal.Listed listed) {
      return probed(state, probe, listed);
    }
    return signal instanceof Signal.Failed failed
        ? notProbed(state, probe, failed.failure())
        : state;
  }

  private WatchState probed(WatchState state, Phase.Probing probe, Signal.Listed answer) {
    long now = clock.nanos();
    long theirs = Text.number(answer.version());
    long ours = Text.number(probe.version());
    WatchState checked = state.with(state.evidence().checked(now).answered(now));
    if (theirs >= 0 && theirs < ours) {
      log.warn(
          "The server went back from version {} to {}. Listing {} again.", ours, theirs, target);
      return enter(checked, Phase.FIRST_PAGE);
    }
    boolean comparable = theirs >= 0 && ours >= 0 && !checked.evidence().isHistoryInDoubt();
    if (!comparable && !(state.catchUp() instanceof CatchUp.None)) {
      return enter(checked, Phase.FIRST_PAGE);
    }
    WatchState next =
        enter(
            checked.with(state.catchUp().probed(ours, theirs)),
            new Phase.Connecting(probe.version(), false));
    return comparable && next.phase() instanceof Phase.Connecting
        ? next.with(next.attempt().after(theirs))
        : next;
  }

  private WatchState notProbed(WatchState before, Phase.Probing probe, Failure failure) {
    long now = clock.nanos();
    Phase watch = new Phase.Connecting(probe.version(), false);
    boolean catchingUp = before.catchUp() instanceof CatchUp.ByProbe;
    WatchState state = catchingUp ? before.with(new CatchUp.Postponed()) : before;
    WatchState checked = state.with(state.evidence().checked(now));
    if (failure.isAboutTheRequest()) {
      return enter(checked, catchingUp ? Phase.FIRST_PAGE : watch);
    } else if (probe.idle() && !catchingUp) {
      // If the watch has the same trouble as the probe, its own request will report it.
      return enter(checked, watch);
    }
    Evidence evidence = state.evidence().withProbeDue(now);
    if (failure.code() != 429 && failure.kind() != Failure.Kind.UNANSWERED) {
      evidence = evidence.awayFrom(failure.isTimeout() ? evidence.provenAt() : now);
    }
    // Only a server that cannot be reached keeps the watch from being tried.
    return fail(
        state.with(evidence),
        InformerProblem.Stage.LIST,
        failure,
        failure.kind() == Failure.Kind.BROKEN ? probe : watch);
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
      // Go through a wait, so that the phase changes even if it was an equal probe, sent before the
      // catch-up was asked for.
      return state.with(new Phase.Waiting(Duration.ZERO, new Phase.Probing(watch.version(), true)));
    }
    WatchState entered = state.with(next).with(state.catchUp().during(next));
    return next instanceof Phase.Connecting
        ? entered.with(new WatchState.Attempt(clock.nanos(), lengthOfWatch(entered), -1))
        : entered;
  }

  /** Tells whether a watch that follows a probe should get a bookmark with the probe's version. */
  boolean expectsBookmarks() {
    return !target.type().isEvent() && !isOldServer.getAsBoolean();
  }

  private Duration lengthOfWatch(WatchState state) {
    Evidence evidence = state.evidence();
    if (state.catchUp() instanceof CatchUp.ByWatch) {
      // If something has been ending watches early, that could be mistaken for the server ending
      // the shortest watch on time.
      return expectsBookmarks() || evidence.fruitless() > 0
          ? WatchLength.BRIEF
          : WatchLength.SHORTEST;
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

  /**
   * Backs off from a failure without reporting it, because it is routine unless it happens again.
   */
  WatchState excuse(WatchState state, Failure failure, Phase next) {
    Pacing pacing = state.pacing().failed(failure, clock.nanos());
    return state
        .with(pacing)
        .with(new Phase.Waiting(pacing.delay(failure), next, !failure.retryAfter().isZero()));
  }

  /**
   * Reports a failure and backs off. After a 403 or 404, discovery first checks whether the
   * resource is served at all.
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
      // The resource is being installed just now.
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
