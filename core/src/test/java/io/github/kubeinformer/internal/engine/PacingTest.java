package io.github.kubeinformer.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerProblem;
import io.github.kubeinformer.InformerState;
import io.github.kubeinformer.testing.Call;
import io.github.kubeinformer.testing.Widget;
import io.github.kubeinformer.testing.Wire;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** How hard informers press a server, and how soon they find silence. */
class PacingTest {

  @AutoClose private final Script script = new Script();
  private final Informer<Widget> informer = script.open(Script.WIDGETS);

  private static List<Duration> gaps(List<Call> calls) {
    return IntStream.range(1, calls.size())
        .mapToObj(i -> calls.get(i).at.minus(calls.get(i - 1).at))
        .toList();
  }

  @Test
  void idleWatchCostsAtMostFiveRequestsAMinuteAndNeverRelists() {
    script.sync().end();
    List<Call> calls = script.serve(Duration.ofHours(3), script.quiet(10));

    assertThat(calls).noneMatch(call -> call.what().equals("list"));
    for (int i = 5; i < calls.size(); i++) {
      assertThat(calls.get(i).at.minus(calls.get(i - 5).at)).isGreaterThan(Duration.ofMinutes(1));
    }
    assertThat(calls.stream().map(call -> call.parameter("timeoutSeconds")).distinct())
        .hasSizeGreaterThan(3);
    assertThat(script.states).containsExactly(InformerState.SYNCED);
    assertThat(informer.status().lastContact().orElseThrow())
        .isAfter(script.timer.now().minusSeconds(21));
  }

  @Test
  void backOffIsJitteredGrowsAndNeverEnds() {
    List<Duration> gaps = gaps(script.serve(Duration.ofDays(1), Call::cut));

    assertThat(gaps.get(0)).isLessThan(Duration.ofSeconds(1));
    assertThat(gaps.subList(8, gaps.size()))
        .hasSizeGreaterThan(5000)
        .allSatisfy(
            gap -> assertThat(gap).isBetween(Duration.ofSeconds(5), Duration.ofSeconds(15)));
    assertThat(gaps.stream().distinct()).hasSizeGreaterThan(100);
    InformerProblem problem = informer.status().problem().orElseThrow();
    assertThat(problem.since()).isEqualTo(Instant.EPOCH);
    assertThat(problem.stage()).isEqualTo(InformerProblem.Stage.LIST);
    assertThat(problem.cure()).contains("API server is up");
  }

  @ParameterizedTest
  @CsvSource({"20,false", "120,true"})
  void backOffResetsOnlyAfterASpellOfHealth(int healthySeconds, boolean resets) {
    script.serve(Duration.ofMinutes(5), Call::cut);
    script.serve(Duration.ofSeconds(healthySeconds), script.quiet(10));
    List<Duration> gaps = gaps(script.serve(Duration.ofMinutes(2), call -> call.refuse(503)));
    assertThat(gaps.get(0).toMillis() < 1000).isEqualTo(resets);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"retry-after|90|", "X|0|{\"details\":{\"retryAfterSeconds\":90}}"})
  void retryAfterIsHonouredWithoutAskingForEarlierPagesAgain(
      String header, String value, String body) {
    script.expect("list").open().send(Wire.list(10, "next")).end();
    script
        .expect("list after next")
        .answer(429, Map.of(header, List.of(value)))
        .send(Objects.toString(body, ""))
        .end();
    informer.relist();
    assertThat(script.expect("list after next").at)
        .isBetween(Duration.ofSeconds(90), Duration.ofSeconds(113));
  }

  @ParameterizedTest
  @ValueSource(strings = {"", "ERROR 410", "ERROR 500", "ADDED 0"})
  void serverThatEndsEachWatchAtOnceCausesNoHotLoop(String lastEvent) {
    List<Call> calls =
        script.serve(
            Duration.ofMinutes(10),
            call -> {
              if (call.parameter("watch") == null) {
                call.list(10);
              } else if (lastEvent.isEmpty()) {
                call.open().end();
              } else {
                call.open()
                    .event(
                        lastEvent.split(" ")[0],
                        Wire.json("{'metadata':{'name':'a'},'code':%s}", lastEvent.split(" ")[1]))
                    .end();
              }
            });
    boolean makesProgress = lastEvent.startsWith("ADDED");
    assertThat(calls).hasSizeBetween(30, makesProgress ? 320 : 130);
    assertThat(script.states)
        .containsExactlyElementsOf(
            makesProgress
                ? List.of(InformerState.SYNCED)
                : List.of(InformerState.SYNCED, InformerState.STALE));
  }

  @Test
  void fiveHundredInformersListAFewAtATime() {
    List<Informer<Widget>> all =
        IntStream.range(0, 500)
            .<Informer<Widget>>mapToObj(i -> script.open(Script.WIDGETS.inNamespaces("n" + i)))
            .toList();
    while (!script.unanswered.isEmpty()) {
      assertThat(script.unanswered)
          .filteredOn(call -> call.what().equals("list"))
          .hasSizeLessThanOrEqualTo(4);
      script.quiet(10).accept(script.unanswered.poll());
    }
    assertThat(all).allMatch(one -> one.status().state() == InformerState.SYNCED);
  }

  @RepeatedTest(10)
  void silentWatchIsHungUpOnAndCaughtUpWithin40SecondsEvenAtTheLongestBackOff() {
    script.serve(Duration.ofMinutes(5), Call::cut);
    Call silent = script.sync();
    script.expect("probe").list(11);
    assertThat(silent.hungUp).isTrue();
    assertThat(informer.status().state()).isEqualTo(InformerState.STALE);
    script.expect("watch from 10").open().event("ADDED", Wire.widget("a", 11)).end();

    assertThat(informer.keys()).hasSize(1);
    assertThat(script.now().minus(silent.at)).isLessThan(Duration.ofSeconds(40));
    script.expect("list").list(11, Wire.widget("a", 11));
    script.expect("watch from 11").open();
    assertThat(script.states)
        .containsExactly(InformerState.SYNCED, InformerState.STALE, InformerState.SYNCED);
  }

  @RepeatedTest(10)
  void idleConnectionsThatWentSilentWithTheWatchDoNotDelayItsRecovery() {
    Call silent = script.sync();
    script.alive = true;
    script.deadConnections = 5;

    List<Call> arrived = script.serve(Duration.ofMinutes(5), script.quiet(10));

    assertThat(arrived)
        .filteredOn(call -> call.what().equals("watch from 10"))
        .first()
        .matches(watch -> watch.at.minus(silent.at).toSeconds() < 40, "sent within 40 s");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void listThatGoesSilentIsSentAgainWithin40Seconds(boolean inTheMiddle) {
    Call silent = script.expect("list");
    if (inTheMiddle) {
      silent.open().send("{\"items\":[");
    }
    assertThat(script.expect("list").at).isLessThan(Duration.ofSeconds(40));
    assertThat(informer.status().problem().orElseThrow().message()).contains("went silent");
    assertThat(silent.open().hungUp).isTrue();
  }

  @Test
  void slowListThatKeepsComingIsNotCutShort() {
    Call list = script.expect("list").open();
    for (int i = 0; i < 60; i++) {
      script.pass(Duration.ofSeconds(10));
      list.send(" ");
    }
    list.send(Wire.list(10, "")).end();
    script.expect("watch from 10");
  }

  @Test
  void serverThatWentBackIsListedAgainWithinTwoMinutes() {
    script.sync(Wire.widget("lost", 9)).end();
    script.serve(Duration.ofMinutes(2), script.quiet(5));
    assertThat(informer.keys()).isEmpty();
  }
}
