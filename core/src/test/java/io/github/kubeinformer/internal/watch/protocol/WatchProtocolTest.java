package io.github.kubeinformer.internal.watch.protocol;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Pod;
import io.github.kubeinformer.InformerState;
import io.github.kubeinformer.internal.client.Failure;
import io.github.kubeinformer.internal.client.resource.Content;
import io.github.kubeinformer.internal.client.resource.ResourceType;
import io.github.kubeinformer.internal.client.resource.Target;
import io.github.kubeinformer.internal.support.VirtualTimer;
import io.github.kubeinformer.internal.watch.protocol.WatchState.Transport;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** The protocol by itself: signals in and phases out, with no request and no thread. */
class WatchProtocolTest {

  private static final Target PODS =
      new Target(ResourceType.of(Pod.class), "ns", "", "", Content.WHOLE);
  private static final Signal OPENED = new Signal.Opened(Transport.HTTP);
  private static final Signal CATCH_UP = Signal.Command.CATCH_UP;
  private static final Signal ELAPSED = new Signal.Elapsed();
  private static final Signal BROKEN = new Signal.Failed(Failure.of(Failure.Kind.BROKEN, "reset"));
  private static final Signal NOT_SERVED =
      new Signal.Discovered(new Presence.NotServed(List.of(), false));

  private final VirtualTimer clock = new VirtualTimer();
  private boolean oldServer;
  private WatchProtocol protocol =
      new WatchProtocol(PODS, WatchLength.DEFAULT, clock, () -> oldServer);
  private WatchState state = WatchState.initial(0);

  private Phase step(Signal... signals) {
    for (Signal signal : signals) {
      state = protocol.step(state, signal).state();
    }
    return state.phase();
  }

  private void pass(Duration time) {
    clock.advance(time, () -> {});
  }

  private void sync() {
    step(Signal.Command.START, listed("10"), OPENED);
  }

  private static Signal refused(int code) {
    return new Signal.Failed(Failure.refused(code, null, new byte[0]));
  }

  @Test
  void listIsPagedAndAppliedOnceItsWatchIsAnswered() {
    assertThat(step(Signal.Command.START)).isEqualTo(new Phase.Listing(""));
    assertThat(step(new Signal.Listed("10", "more"))).isEqualTo(new Phase.Listing("more"));
    assertThat(step(listed("10"))).isEqualTo(new Phase.Connecting("10", true));
    assertThat(state.condition().state()).isEqualTo(InformerState.SYNCING);

    assertThat(step(OPENED, new Signal.Heard("11", true)))
        .isEqualTo(new Phase.Watching("11", 0, true));
    assertThat(state.condition().state()).isEqualTo(InformerState.SYNCED);
    assertThat(state.traffic()).isEqualTo(new Traffic(1, 1, 0, 0));
  }

  @Test
  void stepReportsAListOnceAndHoldsTheFirstBackIfWatchingIsForbidden() {
    step(Signal.Command.START, listed("10"));
    assertThat(protocol.step(state, OPENED))
        .returns(Optional.of("10"), WatchProtocol.Step::completedList)
        .returns(false, WatchProtocol.Step::beginsPhase)
        .returns(true, WatchProtocol.Step::changesCondition);
    assertThat(protocol.step(state, BROKEN).completedList()).contains("10");
    assertThat(protocol.step(state, refused(403)))
        .returns(Optional.empty(), WatchProtocol.Step::completedList)
        .returns(true, WatchProtocol.Step::beginsPhase);

    step(OPENED, new Signal.Heard("11", true), new Signal.Ended(), ELAPSED);
    assertThat(state.phase()).isEqualTo(new Phase.Connecting("11", false));
    assertThat(protocol.step(state, OPENED).completedList()).isEmpty();

    step(OPENED, Signal.Command.RELIST, listed("12"));
    assertThat(protocol.step(state, refused(403)).completedList()).contains("12");
  }

  @Test
  void breakIsFollowedByAProbeAndAServerThatWentBackByAList() {
    sync();
    assertThat(step(new Signal.Heard("11", true), BROKEN, ELAPSED))
        .isEqualTo(new Phase.Probing("11", false));
    assertThat(step(listed("9"))).isEqualTo(Phase.FIRST_PAGE);
  }

  @Test
  void absenceTakesTwoLooksInARow() {
    sync();
    step(refused(404), NOT_SERVED, ELAPSED, BROKEN, ELAPSED, listed("10"));
    step(refused(404), NOT_SERVED);
    assertThat(state.condition().state()).isEqualTo(InformerState.STALE);

    assertThat(step(ELAPSED, refused(404), NOT_SERVED, ELAPSED)).isEqualTo(Phase.FIRST_PAGE);
    assertThat(state.condition().state()).isEqualTo(InformerState.ABSENT);
  }

  @Test
  void beingOpenProvesNothingButAnEndOnTimeDoes() {
    sync();
    pass(Duration.ofSeconds(1));
    step(ELAPSED);
    assertThat(state.evidence().provenAt()).isZero();

    pass(state.attempt().length().minusSeconds(1));
    step(new Signal.Ended());
    assertThat(state.evidence().provenAt()).isEqualTo(clock.nanos());
  }

  @Test
  void eventThatIsReadLateProvesOnlyTheTimeOfItsWatch() {
    sync();
    pass(Duration.ofMinutes(5));
    step(new Signal.Heard("11", true));

    assertThat(Duration.ofNanos(state.evidence().provenAt())).isEqualTo(state.attempt().length());
  }

  @Test
  void serverThatFlapsBetweenAnOutageAndAnErrorIsStillBackedOffFrom() {
    step(Signal.Command.START);
    for (int round = 0; round < 10; round++) {
      step(BROKEN, ELAPSED, refused(500), ELAPSED);
    }
    assertThat(((Phase.Waiting) step(refused(500))).delay()).isGreaterThan(Duration.ofSeconds(8));
  }

  @Test
  void anySignalsLeadToAStateFromWhichAHealthyServerIsFollowed() {
    List<Signal> signals = new ArrayList<>(List.of(Signal.Command.values()));
    signals.addAll(List.of(OPENED, ELAPSED, BROKEN, NOT_SERVED, new Signal.Ended()));
    signals.addAll(List.of(listed("7"), new Signal.Listed("7", "more")));
    signals.add(new Signal.Heard("8", true));
    IntStream.of(400, 403, 404, 410, 429, 500).forEach(code -> signals.add(refused(code)));
    Stream.of(Failure.Kind.values())
        .forEach(kind -> signals.add(new Signal.Failed(Failure.of(kind))));
    Random random = new Random(11);

    for (int round = 0; round < 500; round++) {
      for (int i = 0; i < 60; i++) {
        pass(Duration.ofMillis(random.nextInt(3000)));
        step(signals.get(random.nextInt(signals.size())));
      }
      for (int i = 0; i < 12; i++) {
        step(answerOfAHealthyServer());
      }
      // What waits for the end of a watch comes now.
      endOnTime();
      for (int i = 0; i < 12; i++) {
        step(answerOfAHealthyServer());
      }
      assertThat(isCaughtUp()).isTrue();
      assertThat(state.condition()).isEqualTo(new Condition(true, Presence.ASSUMED, false, null));
      assertThat(state.relistWanted()).isFalse();
    }
  }

  private Signal answerOfAHealthyServer() {
    Phase phase = state.phase();
    if (phase instanceof Phase.Stopped) {
      return Signal.Command.START;
    } else if (phase instanceof Phase.Discovering) {
      return new Signal.Discovered(new Presence.Served(PODS.type()));
    } else if (phase instanceof Phase.Connecting) {
      return OPENED;
    } else if (phase instanceof Phase.Watching) {
      return new Signal.Heard("9", false);
    }
    return phase instanceof Phase.Waiting ? ELAPSED : listed("9");
  }

  private static Signal listed(String version) {
    return new Signal.Listed(version, "");
  }

  private Phase endOnTime() {
    pass(state.attempt().length());
    return step(new Signal.Ended());
  }

  private boolean isCaughtUp() {
    return state.catchUp() instanceof CatchUp.None;
  }

  @Test
  void serverAtOurVersionNeedsOnlyTheProbeToCatchUp() {
    sync();
    assertThat(step(CATCH_UP)).isEqualTo(new Phase.Probing("10", true));
    assertThat(isCaughtUp()).isFalse();
    assertThat(step(listed("10"))).isEqualTo(new Phase.Connecting("10", false));
    assertThat(isCaughtUp()).isTrue();
  }

  @Test
  void busyResourceCatchesUpAtTheEventThatReachesTheProbesVersion() {
    sync();
    step(CATCH_UP, listed("20"), OPENED, new Signal.Heard("19", true));
    assertThat(isCaughtUp()).isFalse();
    step(new Signal.Heard("20", true));
    assertThat(isCaughtUp()).isTrue();
  }

  @Test
  void quietResourceOfAnOldServerCatchesUpByAWholeWatchThatBringsNoChange() {
    oldServer = true;
    sync();
    step(CATCH_UP, listed("20"), OPENED, new Signal.Heard("15", true));
    assertThat(state.attempt().length()).hasSeconds(1);
    assertThat(endOnTime()).isEqualTo(new Phase.Connecting("15", false));
    assertThat(isCaughtUp()).isFalse();
    step(OPENED, new Signal.Heard("16", false));
    endOnTime();
    assertThat(isCaughtUp()).isTrue();
    assertThat(state.attempt().length()).isGreaterThan(Duration.ofSeconds(15));
    assertThat(state.traffic().lists()).isOne();
  }

  @Test
  void quietResourceCatchesUpAtABookmarkWithTheProbesVersion() {
    sync();
    step(CATCH_UP, listed("20"), OPENED);
    assertThat(state.attempt().length()).as("long enough for a bookmark").hasSeconds(3);
    step(new Signal.Heard("20", false));
    assertThat(isCaughtUp()).isTrue();
    assertThat(endOnTime()).isInstanceOf(Phase.Waiting.class);
    assertThat(state.traffic().lists()).isOne();
  }

  @Test
  void silenceOfACurrentServerProvesNothingAndIsFollowedByAList() {
    sync();
    step(CATCH_UP, listed("20"), OPENED);
    assertThat(endOnTime()).isEqualTo(Phase.FIRST_PAGE);
    assertThat(isCaughtUp()).isFalse();
    step(listed("21"), OPENED);
    assertThat(isCaughtUp()).isTrue();
  }

  @Test
  void bookmarkThatFallsShortIsFollowedByAnotherTryAndThenByAList() {
    sync();
    assertThat(step(CATCH_UP, listed("20"), OPENED, new Signal.Heard("12", false)))
        .isEqualTo(new Phase.Probing("12", true));
    step(listed("30"), OPENED);
    assertThat(protocol.step(state, new Signal.Heard("20", false)).state().catchUp())
        .as("the goal stays the first probe's version")
        .isInstanceOf(CatchUp.None.class);
    assertThat(step(new Signal.Heard("13", false))).isEqualTo(Phase.FIRST_PAGE);
    assertThat(isCaughtUp()).isFalse();
  }

  private void watchEvents() {
    Target events =
        new Target(
            ResourceType.of(io.fabric8.kubernetes.api.model.Event.class),
            "ns",
            "",
            "type=Warning",
            Content.WHOLE);
    protocol = new WatchProtocol(events, WatchLength.DEFAULT, clock, () -> false);
    sync();
  }

  @Test
  void idleWatchOfEventsGoesOnFromTheVersionThatTheServerHadBeforeIt() {
    watchEvents();
    endOnTime();
    assertThat(step(ELAPSED, listed("500"))).isEqualTo(new Phase.Connecting("10", false));
    step(OPENED);
    endOnTime();
    assertThat(step(ELAPSED, listed("900"))).isEqualTo(new Phase.Connecting("500", false));
  }

  @Test
  void watchOfEventsThatBringsSomethingOrEndsEarlySkipsNothing() {
    watchEvents();
    endOnTime();
    step(ELAPSED, listed("500"), OPENED);
    WatchState open = state;
    pass(Duration.ofSeconds(5));
    assertThat(step(new Signal.Ended(), ELAPSED)).isEqualTo(new Phase.Connecting("10", false));

    state = open;
    step(new Signal.Heard("11", true));
    pass(open.attempt().length().minusSeconds(5));
    assertThat(step(new Signal.Ended(), ELAPSED)).isEqualTo(new Phase.Connecting("11", false));
  }

  @Test
  void idleWatchOfACachedResourceSkipsNothingSinceItsServerMayLag() {
    sync();
    step(new Signal.Heard("11", true), BROKEN, ELAPSED, listed("500"), OPENED);
    endOnTime();
    assertThat(step(ELAPSED)).isEqualTo(new Phase.Connecting("11", false));
  }

  @Test
  void eventsCatchUpBySilenceSinceTheyHaveNoBookmarks() {
    watchEvents();
    step(CATCH_UP, listed("20"), OPENED);
    endOnTime();
    assertThat(isCaughtUp()).isTrue();
  }

  @Test
  void watchThatIsClosedEarlyCatchesNothingUp() {
    oldServer = true;
    sync();
    step(CATCH_UP, listed("20"));
    pass(Duration.ofMillis(600));
    step(OPENED, new Signal.Ended());
    assertThat(isCaughtUp()).isFalse();
  }

  @Test
  void requestsThatWereSentBeforeTheQuestionCatchNothingUp() {
    step(Signal.Command.START, CATCH_UP, listed("10"), OPENED);
    assertThat(isCaughtUp()).isFalse();
    assertThat(step(ELAPSED)).isEqualTo(new Phase.Probing("10", true));
    step(CATCH_UP, listed("10"));
    assertThat(isCaughtUp()).isFalse();
    step(ELAPSED, listed("10"));
    assertThat(isCaughtUp()).isTrue();
  }

  @Test
  void quietWatchOfAServerThatFailsTheProbeCatchesNothingUp() {
    sync();
    assertThat(step(CATCH_UP, refused(500), ELAPSED)).isEqualTo(new Phase.Connecting("10", false));
    step(OPENED);
    endOnTime();
    assertThat(isCaughtUp()).isFalse();
    assertThat(step(ELAPSED, ELAPSED)).isInstanceOf(Phase.Probing.class);
    step(listed("10"));
    assertThat(isCaughtUp()).isTrue();
  }

  @Test
  void listStandsInForAProbeThatIsRefusedOrGivesNoNumber() {
    sync();
    for (Signal answer : List.of(refused(400), listed("opaque"))) {
      assertThat(step(CATCH_UP, answer)).isEqualTo(Phase.FIRST_PAGE);
      step(listed("10"));
      assertThat(isCaughtUp()).isFalse();
      step(OPENED);
      assertThat(isCaughtUp()).isTrue();
    }
  }

  @Test
  void catchingUpCutsABackOffShortButNotTheServersRetryAfter() {
    step(Signal.Command.START, refused(500));
    assertThat(step(CATCH_UP)).isEqualTo(Phase.FIRST_PAGE);
    Phase waiting = step(new Signal.Failed(Failure.refused(429, "30", new byte[0])));
    assertThat(step(CATCH_UP)).isEqualTo(waiting);
  }

  @Test
  void absentResourceIsCaughtUpByAnotherLook() {
    step(
        Signal.Command.START,
        refused(404),
        NOT_SERVED,
        ELAPSED,
        refused(404),
        NOT_SERVED,
        CATCH_UP);
    assertThat(isCaughtUp()).isFalse();
    step(refused(404), NOT_SERVED);
    assertThat(isCaughtUp()).isTrue();
  }

  private void loseTheServerFor(Duration time) {
    step(new Signal.Heard("11", true), BROKEN, ELAPSED, BROKEN);
    pass(time);
    step(ELAPSED);
  }

  @Test
  void serverThatWasAwayIsWatchedBrieflyAndStaleUntilItIsListedAgain() {
    sync();
    Set<Duration> waits = new HashSet<>();
    for (int outage = 0; outage < 30; outage++) {
      loseTheServerFor(Duration.ofSeconds(5));
      assertThat(step(listed("50"))).isEqualTo(new Phase.Connecting("11", false));
      waits.add(state.attempt().length());
      step(OPENED, ELAPSED, new Signal.Heard("12", true));
      endOnTime();
      assertThat(step(ELAPSED)).isEqualTo(Phase.FIRST_PAGE);
      assertThat(state.condition().state()).isEqualTo(InformerState.STALE);
      step(listed("10"), OPENED);
      assertThat(state.condition().state()).isEqualTo(InformerState.SYNCED);
    }
    assertThat(waits).hasSizeGreaterThan(1).allMatch(wait -> wait.toSeconds() <= 5);
  }

  @Test
  void silenceAndAStopAreFollowedByAListToo() {
    sync();
    pass(Duration.ofSeconds(23));
    step(new Signal.Failed(Failure.of(Failure.Kind.SILENT)), ELAPSED, listed("50"), OPENED);
    endOnTime();
    assertThat(step(ELAPSED)).isEqualTo(Phase.FIRST_PAGE);
    step(listed("50"), OPENED, Signal.Command.STOP);
    pass(Duration.ofMinutes(1));
    step(Signal.Command.START, listed("60"), OPENED);
    endOnTime();
    assertThat(step(ELAPSED)).isEqualTo(Phase.FIRST_PAGE);
  }

  @Test
  void breakOrAMomentsOutageIsFollowedByNoList() {
    sync();
    pass(Duration.ofSeconds(10));
    step(BROKEN, ELAPSED, listed("50"), OPENED);
    loseTheServerFor(Duration.ofSeconds(1));
    step(listed("50"), OPENED);
    endOnTime();
    assertThat(step(ELAPSED)).isEqualTo(new Phase.Connecting("11", false));
    assertThat(state.condition().state()).isEqualTo(InformerState.SYNCED);
  }

  @Test
  void onlyAListCatchesUpWithAServerThatWasAway() {
    sync();
    loseTheServerFor(Duration.ofSeconds(5));
    assertThat(step(CATCH_UP, listed("11"))).isEqualTo(Phase.FIRST_PAGE);
    step(listed("11"), OPENED);
    assertThat(isCaughtUp()).isTrue();
  }
}
