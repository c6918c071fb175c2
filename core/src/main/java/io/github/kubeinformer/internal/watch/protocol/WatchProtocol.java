package io.github.kubeinformer.internal.watch.protocol;

import io.github.kubeinformer.InformerProblem;
import io.github.kubeinformer.internal.client.Failure;
import io.github.kubeinformer.internal.client.resource.Target;
import io.github.kubeinformer.internal.support.Text;
import io.github.kubeinformer.internal.support.Timer;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Keeps a cache equal to the server's objects, and never gives up. It only works out the next state
 * from the last one, a signal and the time; whoever drives it does what each {@link Phase} says.
 */
public final class WatchProtocol {
  private static final Logger log = LoggerFactory.getLogger(WatchProtocol.class);

  private final Target target;
  private final Timer clock;
  private final Transitions moves;
  private final WatchRound round;

  /** Nothing is ever scheduled on the clock. */
  public WatchProtocol(Target target, WatchLength length, Timer clock) {
    this.target = target;
    this.clock = clock;
    this.moves = new Transitions(target, length, clock);
    this.round = new WatchRound(target, length, clock, moves);
  }

  /** A signal that means nothing in the present phase changes nothing. */
  public WatchState step(WatchState state, Signal signal) {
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
      return moves.enter(state, waiting.next());
    } else if (phase instanceof Phase.Discovering asked
        && signal instanceof Signal.Discovered answer) {
      return moves.discovered(state, asked, answer.verdict());
    }
    return state;
  }

  private WatchState obey(WatchState state, Signal.Command command) {
    Phase phase = state.phase();
    return switch (command) {
      // Nobody expects a cache to follow the server while it is stopped.
      case START ->
          phase instanceof Phase.Stopped stopped
              ? moves.enter(state.with(state.evidence().currentAt(clock.nanos())), stopped.next())
              : state;
      case STOP ->
          state
              .with(state.evidence().awayFrom(clock.nanos()))
              .with(new Phase.Stopped(resumption(state, phase)));
      // It cuts no back-off short.
      case RELIST ->
          phase instanceof Phase.Watching
              ? moves.enter(state, Phase.FIRST_PAGE)
              : state.wantingRelist(true);
      case CATCH_UP -> catchUp(state);
      case HURRY ->
          phase instanceof Phase.Waiting waiting ? moves.enter(state, waiting.next()) : state;
      case RECOVER ->
          phase instanceof Phase.Stopped
              ? state.with(new Phase.Stopped(Phase.FIRST_PAGE))
              : moves.fail(
                  state,
                  InformerProblem.Stage.LIST,
                  Failure.of(Failure.Kind.INTERNAL),
                  Phase.FIRST_PAGE);
    };
  }

  /** An endless watch can prove nothing more than that it is open. */
  private WatchState catchUp(WatchState state) {
    WatchState wanted = state.with(new CatchUp.Wanted());
    if (state.phase() instanceof Phase.Waiting waiting && !waiting.demanded()) {
      return moves.enter(wanted, waiting.next());
    }
    if (!(state.phase() instanceof Phase.Watching watching)) {
      return wanted;
    }
    return state.route().isEndless()
        ? state
        : moves.enter(wanted, new Phase.Probing(watching.version(), true));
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
      return Transitions.afterGap(state, watching.version());
    } else if (phase instanceof Phase.Probing probing) {
      return Transitions.afterGap(state, probing.version());
    } else if (phase instanceof Phase.Connecting connecting && !connecting.listHeld()) {
      return Transitions.afterGap(state, connecting.version());
    }
    return Phase.FIRST_PAGE;
  }

  private WatchState listing(WatchState state, Phase.Listing page, Signal signal) {
    if (signal instanceof Signal.Failed failed) {
      // A busy server is not asked for the earlier pages again.
      Phase retry = failed.failure().code() == 429 ? page : Phase.FIRST_PAGE;
      return moves.fail(state, InformerProblem.Stage.LIST, failed.failure(), retry);
    } else if (!(signal instanceof Signal.Listed listed)) {
      return state;
    } else if (listed.continueToken().isEmpty()) {
      long now = clock.nanos();
      return moves.enter(
          state.with(state.evidence().currentAt(now).checked(now)),
          new Phase.Connecting(listed.version(), true));
    } else if (listed.continueToken().equals(page.continueToken())) {
      Failure loop = Failure.of(Failure.Kind.MALFORMED, "the same page twice");
      return moves.fail(state, InformerProblem.Stage.LIST, loop, Phase.FIRST_PAGE);
    } else {
      return state.with(new Phase.Listing(listed.continueToken()));
    }
  }

  private WatchState probing(WatchState state, Phase.Probing probe, Signal signal) {
    if (signal instanceof Signal.Listed listed) {
      return probed(state, probe, Text.number(listed.version()));
    }
    return signal instanceof Signal.Failed failed
        ? notProbed(state, probe, failed.failure())
        : state;
  }

  private WatchState probed(WatchState state, Phase.Probing probe, long theirs) {
    long now = clock.nanos();
    long ours = Text.number(probe.version());
    WatchState checked = state.with(state.evidence().checked(now).answered(now));
    if (theirs >= 0 && theirs < ours) {
      log.warn(
          "The server went back from version {} to {}. Listing {} again.", ours, theirs, target);
      return moves.enter(checked, Phase.FIRST_PAGE);
    }
    boolean comparable = theirs >= 0 && ours >= 0 && !checked.evidence().isHistoryInDoubt();
    return comparable || state.catchUp() instanceof CatchUp.None
        ? moves.enter(
            checked.with(state.catchUp().probed(ours, theirs)),
            new Phase.Connecting(probe.version(), false))
        : moves.enter(checked, Phase.FIRST_PAGE);
  }

  private WatchState notProbed(WatchState before, Phase.Probing probe, Failure failure) {
    long now = clock.nanos();
    Phase watch = new Phase.Connecting(probe.version(), false);
    boolean catchingUp = before.catchUp() instanceof CatchUp.ByProbe;
    WatchState state = catchingUp ? before.with(new CatchUp.Postponed()) : before;
    WatchState checked = state.with(state.evidence().checked(now));
    if (failure.isAboutTheRequest()) {
      return moves.enter(checked, catchingUp ? Phase.FIRST_PAGE : watch);
    } else if (probe.idle() && !catchingUp) {
      // If the watch shares the probe's trouble, it will say so itself.
      return moves.enter(checked, watch);
    }
    Evidence evidence = state.evidence().withProbeDue(now);
    if (failure.code() != 429 && failure.kind() != Failure.Kind.UNANSWERED) {
      evidence = evidence.awayFrom(failure.isTimeout() ? evidence.provenAt() : now);
    }
    // Only a server that cannot be reached keeps the watch from being tried.
    return moves.fail(
        state.with(evidence),
        InformerProblem.Stage.LIST,
        failure,
        failure.kind() == Failure.Kind.BROKEN ? probe : watch);
  }
}
