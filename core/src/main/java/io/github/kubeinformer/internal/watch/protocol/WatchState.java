package io.github.kubeinformer.internal.watch.protocol;

import java.time.Duration;

/**
 * All that the protocol knows of one watch. Immutable.
 *
 * @param attempt when the latest watch was asked for, and for how long
 * @param relistWanted whether somebody waits for a list that has not begun
 */
public record WatchState(
    Phase phase,
    Attempt attempt,
    boolean relistWanted,
    Condition condition,
    Evidence evidence,
    Pacing pacing,
    Route route,
    Traffic traffic,
    CatchUp catchUp) {

  /**
   * One request for a watch.
   *
   * @param sentAt in the timer's nanoseconds
   * @param probed the server's version just before, or -1 if no probe has asked for it
   */
  public record Attempt(long sentAt, Duration length, long probed) {
    Attempt at(long time) {
      return new Attempt(time, length, probed);
    }

    Attempt after(long version) {
      return new Attempt(sentAt, length, version);
    }

    long due() {
      return sentAt + length.toNanos();
    }
  }

  /**
   * What is known about the network path to the server.
   *
   * @param buffered whether a proxy holds each answer back until the response ends
   */
  public record Route(Transport transport, boolean buffered) {
    static final Route UNKNOWN = new Route(Transport.HTTP, false);

    boolean isEndless() {
      return transport == Transport.ENDLESS_SOCKET;
    }

    Route over(Transport changed) {
      return new Route(changed, buffered);
    }

    Route buffering(boolean changed) {
      return new Route(transport, changed);
    }
  }

  /** How the server can be watched. */
  public enum Transport {
    /** Streams in bounded memory, and passes proxies that refuse upgrades. */
    HTTP,
    /**
     * A server that answers 400 to a plain watch and has not yet ended one by itself, as fabric8's
     * mock does. It gets no deadline, because the mock forgets deletions between two watches.
     */
    ENDLESS_SOCKET,
    SOCKET
  }

  public static WatchState initial(long now) {
    return new WatchState(
        new Phase.Stopped(Phase.FIRST_PAGE),
        new Attempt(now, Duration.ZERO, -1),
        false,
        Condition.NEW,
        Evidence.none(now),
        Pacing.NEW,
        Route.UNKNOWN,
        Traffic.NONE,
        new CatchUp.None());
  }

  /** Tells whether the watch should be making progress, so that a lack of progress is a stall. */
  public boolean owesProof() {
    return !(phase instanceof Phase.Stopped)
        && !(phase instanceof Phase.Watching && route.isEndless());
  }

  WatchState with(Phase to) {
    return new WatchState(
        to, attempt, relistWanted, condition, evidence, pacing, route, traffic, catchUp);
  }

  WatchState with(Attempt to) {
    return new WatchState(
        phase, to, relistWanted, condition, evidence, pacing, route, traffic, catchUp);
  }

  WatchState wantingRelist(boolean to) {
    return new WatchState(phase, attempt, to, condition, evidence, pacing, route, traffic, catchUp);
  }

  WatchState with(Condition to) {
    return new WatchState(
        phase, attempt, relistWanted, to, evidence, pacing, route, traffic, catchUp);
  }

  WatchState with(Evidence to) {
    return new WatchState(
        phase, attempt, relistWanted, condition, to, pacing, route, traffic, catchUp);
  }

  WatchState with(Pacing to) {
    return new WatchState(
        phase, attempt, relistWanted, condition, evidence, to, route, traffic, catchUp);
  }

  WatchState with(Route to) {
    return new WatchState(
        phase, attempt, relistWanted, condition, evidence, pacing, to, traffic, catchUp);
  }

  WatchState with(CatchUp to) {
    return new WatchState(
        phase, attempt, relistWanted, condition, evidence, pacing, route, traffic, to);
  }

  WatchState counting(Traffic more) {
    return new WatchState(
        phase,
        attempt,
        relistWanted,
        condition,
        evidence,
        pacing,
        route,
        traffic.plus(more),
        catchUp);
  }
}
