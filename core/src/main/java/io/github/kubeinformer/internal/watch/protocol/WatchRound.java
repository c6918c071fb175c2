package io.github.kubeinformer.internal.watch.protocol;

import io.github.kubeinformer.InformerProblem;
import io.github.kubeinformer.internal.client.Failure;
import io.github.kubeinformer.internal.client.resource.Target;
import io.github.kubeinformer.internal.support.Timer;
import io.github.kubeinformer.internal.watch.protocol.WatchState.Transport;
import java.time.Duration;
import java.util.Optional;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The part of the protocol that follows one watch request to its end, and decides what that end
 * proves.
 */
final class WatchRound {
  private static final Logger log = LoggerFactory.getLogger(WatchRound.class);

  /** How much earlier and later than asked a watch may end, and still have been ended on time. */
  private static final long EARLY = Duration.ofMillis(500).toNanos();

  private static final long LATE = Duration.ofMillis(1500).toNanos();

  /** While no watch gets through, lists this far apart keep the cache from growing old. */
  private static final Duration BETWEEN_STAND_IN_LISTS = Duration.ofSeconds(30);

  private final Target target;
  private final WatchLength length;
  private final Timer clock;
  private final WatchProtocol protocol;

  WatchRound(Target target, WatchLength length, Timer clock, WatchProtocol protocol) {
    this.target = target;
    this.length = length;
    this.clock = clock;
    this.protocol = protocol;
  }

  /**
   * Returns the version of the list that was held back for a watch, if the signal answers that
   * watch.
   */
  static Optional<String> listCompletedBy(WatchState state, Signal signal) {
    boolean answered =
        signal instanceof Signal.Opened
            || (signal instanceof Signal.Failed failed
                && !holdsFirstListBack(state, failed.failure()));
    return answered && state.phase() instanceof Phase.Connecting asked && asked.listHeld()
        ? Optional.of(asked.version())
        : Optional.empty();
  }

  /** An informer that may list but not watch must not count as synced. */
  private static boolean holdsFirstListBack(WatchState state, Failure failure) {
    return failure.code() == 403 && !state.condition().filled();
  }

  static WatchState withListApplied(WatchState state) {
    return state
        .counting(Traffic.LIST)
        .with(state.evidence().listed())
        .with(state.catchUp() instanceof CatchUp.ByList ? new CatchUp.None() : state.catchUp())
        .with(state.condition().listed(state.evidence().hasWatchesFailing()));
  }

  WatchState connecting(WatchState state, Phase.Connecting asked, Signal signal) {
    if (signal instanceof Signal.Sent) {
      return state.with(state.attempt().at(clock.nanos()));
    } else if (signal instanceof Signal.Opened opened) {
      return opened(state, asked.version(), opened.transport());
    } else if (signal instanceof Signal.Failed failed) {
      WatchState refused = state.with(state.route().over(Transport.HTTP));
      return holdsFirstListBack(state, failed.failure())
          ? protocol.fail(refused, InformerProblem.Stage.WATCH, failed.failure(), asked)
          : failed(refused, asked.version(), failed.failure(), false);
    }
    return state;
  }

  private WatchState opened(WatchState state, String version, Transport transport) {
    Evidence evidence = state.evidence().answered(clock.nanos());
    WatchState open =
        state
            .counting(evidence.interrupted() ? Traffic.RECONNECT : Traffic.NONE)
            .with(evidence.withInterrupted(false))
            .with(state.route().over(transport));
    open = open.route().isEndless() ? open.with(new CatchUp.None()) : open;
    boolean doubted = evidence.isHistoryInDoubt();
    if (doubted && (open.route().isEndless() || !(open.catchUp() instanceof CatchUp.None))) {
      return protocol.enter(open, Phase.FIRST_PAGE);
    } else if (open.relistWanted() || open.catchUp() instanceof CatchUp.Wanted) {
      return protocol.enter(open, new Phase.Connecting(version, false));
    }
    // If etcd may have been restored, watch first and list afterwards. If it was not, the watch
    // delivers the states in between, which a list would skip.
    return open.wantingRelist(doubted)
        .with(open.catchUp().whenOpened())
        .with(new Phase.Watching(version, clock.nanos(), false));
  }

  WatchState watching(WatchState state, Phase.Watching watch, Signal signal) {
    if (signal instanceof Signal.Heard heard) {
      return heard(state, watch, heard);
    } else if (signal instanceof Signal.Elapsed) {
      return settled(state, watch);
    } else if (signal instanceof Signal.Ended) {
      boolean endsWatches = state.route().isEndless();
      return ended(endsWatches ? state.with(state.route().over(Transport.SOCKET)) : state, watch);
    } else if (signal instanceof Signal.Failed failed) {
      return interrupted(state, watch, failed.failure());
    }
    return state;
  }

  private WatchState heard(WatchState state, Phase.Watching watch, Signal.Heard heard) {
    boolean advances = !heard.version().isEmpty() && !heard.version().equals(watch.version());
    String version = advances ? heard.version() : watch.version();
    WatchState proven = proven(state);
    WatchState after =
        proven
            .with(advances ? proven.evidence().checked(clock.nanos()) : proven.evidence())
            .counting(heard.change() ? Traffic.EVENT : Traffic.NONE)
            .with(state.catchUp().after(heard))
            .with(new Phase.Watching(version, watch.openedAt(), true));
    if (heard.change()
        || after.catchUp() instanceof CatchUp.None
        || !protocol.expectsBookmarks()
        || !(state.catchUp() instanceof CatchUp.ByWatch goal)) {
      return after;
    }
    // Behind a balancer, the probe may only have brought another server up to date. So a list,
    // which
    // is always current, follows only the second bookmark that falls short.
    return protocol.enter(
        after, goal.fellShort() ? Phase.FIRST_PAGE : new Phase.Probing(version, true));
  }

  /**
   * Notes progress. An event that is read after its watch was due to end proves only that earlier
   * time, so a slow reader is noticed.
   */
  private WatchState proven(WatchState state) {
    long now = clock.nanos();
    long due = state.attempt().due();
    long asOf = now - due > 0 && !state.route().isEndless() ? due : now;
    return healthy(state).with(state.evidence().provenByWatch(asOf));
  }

  private WatchState healthy(WatchState state) {
    Condition condition = state.condition();
    return state
        .with(state.evidence().isHistoryInDoubt() ? condition : condition.healthy())
        .with(state.pacing().healthy(clock.nanos()));
  }

  /** An accepted watch ends a problem, but proves nothing: that takes data, or an end on time. */
  private WatchState settled(WatchState state, Phase.Watching watch) {
    if (state.route().isEndless()) {
      return proven(state);
    }
    Evidence evidence = state.evidence();
    WatchState streaming = watch.heard() ? state : state.with(state.route().buffering(false));
    Duration unprovenAtItsEnd = Duration.ofNanos(state.attempt().due() - evidence.provenAt());
    return evidence.isDistrustful() || unprovenAtItsEnd.compareTo(length.proofLimit()) >= 0
        ? streaming
        : healthy(streaming).with(evidence.withStrikes(0));
  }

  private WatchState ended(WatchState state, Phase.Watching watch) {
    long now = clock.nanos();
    WatchState.Attempt attempt = state.attempt();
    boolean shortest = attempt.length().equals(WatchLength.SHORTEST);
    // Behind a slow link the shortest watch may end late, because its events arrive before its end.
    boolean onTime =
        shortest
            ? now - attempt.due() >= -EARLY / 10
            : now - attempt.due() >= -EARLY
                && now - watch.openedAt() <= attempt.length().toNanos() + LATE;
    if (!onTime && !watch.heard()) {
      return interrupted(state, watch, Failure.of(Failure.Kind.CUT_SHORT));
    }
    WatchState after = onTime ? proven(state) : state;
    if (onTime && state.catchUp().isQuiet()) {
      if (protocol.expectsBookmarks()) {
        return protocol.enter(after, Phase.FIRST_PAGE);
      }
      after = after.with(new CatchUp.None());
    }
    if (onTime && shortest) {
      return protocol.enter(after, new Phase.Connecting(watch.version(), false));
    }
    if (onTime && now - watch.openedAt() <= EARLY && !state.route().buffered()) {
      log.warn(
          "Watches of {} are answered only when they end, so a proxy is buffering them. Asking"
              + " every {} s instead, which delays events and adds requests. Switch buffering off;"
              + " in nginx, set proxy_buffering off.",
          target,
          WatchLength.BRIEF.toSeconds());
      after = after.with(state.route().buffering(true));
    }
    // Events have no bookmarks, and the server reads all their history since a watch's version. So
    // an idle watch goes on from the version that the server had before it stayed silent for long.
    boolean idleEvents =
        target.type().isEvent()
            && onTime
            && !watch.heard()
            && attempt.length().compareTo(WatchLength.BRIEF) > 0;
    String version =
        idleEvents && attempt.probed() >= 0 ? Long.toString(attempt.probed()) : watch.version();
    Phase next =
        idleEvents || state.evidence().isProbeDue(now)
            ? new Phase.Probing(version, true)
            : new Phase.Connecting(version, false);
    return after.with(
        new Phase.Waiting(Pacing.afterWatch(clock.since(attempt.sentAt()), false), next));
  }

  /** Handles an open watch that has ended early or with an error. */
  private WatchState interrupted(WatchState before, Phase.Watching watch, Failure failure) {
    Duration lasted = clock.since(watch.openedAt());
    boolean broken = failure.kind() == Failure.Kind.BROKEN;
    boolean accepted = watch.heard() || lasted.compareTo(WatchLength.SETTLED) >= 0;
    WatchState state = before.with(before.evidence().withInterrupted(true));
    if (!accepted || !(broken || failure.kind() == Failure.Kind.CUT_SHORT)) {
      return failed(state, watch.version(), failure, true);
    }
    if (!watch.heard() && !state.route().isEndless()) {
      state = state.with(state.evidence().withOneMoreFruitless());
    }
    if (state.evidence().isDistrustful()) {
      Phase next = standInOr(state, new Phase.Connecting(watch.version(), false));
      return protocol.fail(
          state, InformerProblem.Stage.WATCH, Failure.of(Failure.Kind.CUT_SHORT), next);
    }
    return state.with(
        new Phase.Waiting(
            Pacing.afterWatch(lasted, broken),
            broken
                ? WatchProtocol.afterGap(state, watch.version())
                : new Phase.Connecting(watch.version(), false)));
  }

  private WatchState failed(WatchState before, String version, Failure failure, boolean wasOpen) {
    boolean expired = failure.code() == 410;
    boolean closedAtOnce = failure.kind() == Failure.Kind.CUT_SHORT;
    boolean unanswered = failure.kind() == Failure.Kind.UNANSWERED;
    boolean wentSilent = wasOpen && failure.kind() == Failure.Kind.SILENT;
    Evidence evidence = before.evidence();
    evidence = evidence.withStrikes(evidence.strikes() + (wasOpen || expired ? 1 : 0));
    if (unanswered || wentSilent) {
      evidence = evidence.withOneMoreFruitless();
    }
    // If watches keep going silent, the lists that replace them already cover a restore of etcd.
    if (failure.kind() == Failure.Kind.SILENT && !evidence.isDistrustful()) {
      evidence = evidence.awayFrom(evidence.provenAt());
    }
    WatchState state = before.with(evidence);
    // An event that can never be read would be sent again for ever; a list gets past it.
    boolean poisoned =
        evidence.strikes() >= 3
            && (failure.kind() == Failure.Kind.MALFORMED || (wasOpen && failure.code() == 500));
    Phase next;
    if (expired || poisoned) {
      next = Phase.FIRST_PAGE;
    } else if (closedAtOnce) {
      next = standInOr(state, new Phase.Connecting(version, false));
    } else if (wentSilent) {
      next = standInOr(state, WatchProtocol.afterGap(state, version));
    } else if (failure.code() / 100 == 4) {
      next = new Phase.Connecting(version, false);
    } else {
      next = WatchProtocol.afterGap(state, version);
    }
    // The brief watch that follows an unanswered one gets through a proxy that buffers.
    boolean routine =
        ((expired || closedAtOnce) && evidence.strikes() == 1)
            || (unanswered && evidence.fruitless() == 1);
    return routine
        ? protocol.excuse(state, failure, next)
        : protocol.fail(state, InformerProblem.Stage.WATCH, failure, next);
  }

  private Phase standInOr(WatchState state, Phase usual) {
    return state.evidence().hasWatchesFailing()
            && state.condition().problem() != null
            && clock.since(state.evidence().provenAt()).compareTo(BETWEEN_STAND_IN_LISTS) >= 0
        ? Phase.FIRST_PAGE
        : usual;
  }
}
