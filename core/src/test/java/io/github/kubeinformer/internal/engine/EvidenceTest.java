package io.github.kubeinformer.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerState;
import io.github.kubeinformer.internal.watch.protocol.WatchLength;
import io.github.kubeinformer.testing.Call;
import io.github.kubeinformer.testing.Logs;
import io.github.kubeinformer.testing.Widget;
import io.github.kubeinformer.testing.Wire;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.function.Consumer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** SYNCED needs proof, and a watch that cannot give it says why. */
class EvidenceTest {

  private static final Duration PROMISED = Duration.ofSeconds(40);

  @AutoClose private final Logs logs = new Logs();
  @AutoClose private final Script script = new Script();
  private final Informer<Widget> informer = script.open(Script.WIDGETS);

  private String problem() {
    return informer.status().problem().orElseThrow().toString();
  }

  /** Lists and probes are answered, and each watch is passed to the given behaviour. */
  private Consumer<Call> watches(Consumer<Call> behaviour, String... listed) {
    return call -> {
      if (call.parameter("watch") == null) {
        call.list(20, listed);
      } else {
        behaviour.accept(call);
      }
    };
  }

  private static Duration length(Call watch) {
    return Duration.ofSeconds(Long.parseLong(watch.parameter("timeoutSeconds")));
  }

  @ParameterizedTest
  @CsvSource({"1500,true", "1500,false", "500,true", "2400,false", "5000,true", "12000,false"})
  void watchesThatLoseTheirBodyAreStaleAndListsStandIn(int millis, boolean cleanly) {
    script.sync().end();
    Consumer<Call> relay =
        watches(
            call ->
                script.timer.after(
                    Duration.ofMillis(millis), cleanly ? call.open()::end : call.open()::cut),
            Wire.widget("missed", 15));

    script.serve(PROMISED.minusSeconds(2), relay);
    assertThat(informer.status().state()).isEqualTo(InformerState.STALE);

    assertThat(script.serve(Duration.ofMinutes(10), relay)).hasSizeLessThan(150);
    assertThat(informer.keys()).hasSize(1);
    assertThat(script.states).containsExactly(InformerState.SYNCED, InformerState.STALE);

    script.serve(PROMISED, script.quiet(20));
    assertThat(informer.status().state()).isEqualTo(InformerState.SYNCED);
  }

  @Test
  void balancerThatCutsIdleConnectionsIsNoReasonToBeStale() {
    Duration idleLimit = Duration.ofSeconds(10);
    script.sync().cut();

    script.serve(
        Duration.ofMinutes(10),
        watches(
            call -> {
              boolean survives = length(call).compareTo(idleLimit) < 0;
              script.timer.after(
                  survives ? length(call) : idleLimit,
                  survives ? call.open()::end : call.open()::cut);
            }));

    assertThat(script.states).containsExactly(InformerState.SYNCED);
  }

  @Test
  void relistThatTricklesIsStaleWhileItLasts() {
    script.sync().event("ADDED", Wire.widget("a", 11));
    informer.relist();
    Call list = script.expect("list").open();
    for (int i = 0; i < 4; i++) {
      script.pass(Duration.ofSeconds(10));
      list.send(" ");
    }
    assertThat(problem()).contains("No progress with widgets", "a new list is not finished");

    list.send(Wire.list(20, "")).end();
    script.expect("watch from 20").open();
    assertThat(script.states)
        .containsExactly(InformerState.SYNCED, InformerState.STALE, InformerState.SYNCED);
  }

  @Test
  void readerThatFallsBehindItsWatchIsStale() {
    Call watch = script.sync();
    for (int version = 11; version < 41; version++) {
      watch.event("ADDED", Wire.widget("a", version));
      script.pass(Duration.ofSeconds(2));
    }
    assertThat(problem()).contains("changes come faster than they are applied");
  }

  @Test
  void blockedProjectionIsStale() {
    Call watch = script.sync();
    List<String> meanwhile = new ArrayList<>();
    informer.view(
        widget -> {
          script.timer.advance(PROMISED, () -> {});
          return meanwhile.add(
              CompletableFuture.supplyAsync(() -> informer.status().state() + " " + problem())
                  .join());
        });

    watch.event("ADDED", Wire.widget("a", 11));

    assertThat(meanwhile).singleElement().asString().contains("STALE", "its thread is blocked");
  }

  @Test
  void blockedProjectionHoldsUpNoShutdown() {
    Call watch = script.sync();
    List<Boolean> stoppedMeanwhile = new ArrayList<>();
    informer.view(
        widget -> {
          CompletableFuture<Void> stopped = script.engine.stopCaches().toCompletableFuture();
          script.pass(Duration.ofSeconds(2));
          return stoppedMeanwhile.add(stopped.isDone());
        });

    watch.event("ADDED", Wire.widget("a", 11));

    assertThat(stoppedMeanwhile).containsExactly(true);
  }

  @RepeatedTest(10)
  void revokedRightsAreStale() {
    script.quiet(10).accept(script.sync());

    script.serve(PROMISED, call -> call.refuse(403));

    assertThat(informer.status().state()).isEqualTo(InformerState.STALE);
  }

  @Test
  void pauseIsNoLackOfProgress() {
    script.sync();
    script.engine.stopCaches();
    script.pass(Duration.ofHours(1));
    script.engine.startCaches();
    script.serve(Duration.ofMinutes(2), script.quiet(10));

    assertThat(script.states)
        .containsExactly(InformerState.SYNCED, InformerState.STOPPED, InformerState.SYNCED);
  }

  @Test
  void bufferingProxyIsNamedAndWorkedWithUntilItIsMended() {
    script.alive = true;
    Consumer<Call> buffering =
        watches(call -> script.timer.after(length(call), () -> call.open().end()));

    List<Call> calls = script.serve(Duration.ofMinutes(5), buffering);
    assertThat(calls.subList(2, calls.size()))
        .filteredOn(call -> call.parameter("watch") != null)
        .allSatisfy(call -> assertThat(length(call)).hasSeconds(3));
    assertThat(script.states).containsExactly(InformerState.SYNCED);
    assertThat(logs.with("proxy_buffering off")).hasSize(1);

    script.serve(Duration.ofSeconds(10), script.quiet(20));
    assertThat(script.serve(Duration.ofMinutes(1), script.quiet(20))).hasSizeLessThanOrEqualTo(5);
  }

  @Test
  void serverThatQueuesIsNotTakenForTheNetworkAndIsAskedLittleElse() {
    script.alive = true;
    script.sync().end();

    List<Call> calls = script.serve(Duration.ofMinutes(2), call -> {});

    assertThat(problem()).contains("API Priority and Fairness").doesNotContain("network", "proxy");
    assertThat(script.problems).isNotEmpty().allMatch(first -> first.cure().contains("FlowSchema"));
    assertThat(script.livenessChecks).isLessThanOrEqualTo(calls.size());
    assertThat(calls).hasSizeLessThan(10);
  }

  @ParameterizedTest
  @ValueSource(ints = {400, 403, 429, 500})
  void probeThatFailsStopsNoHealthyWatch(int code) {
    script.sync().end();
    Consumer<Call> server =
        call -> {
          if (call.what().equals("probe")) {
            call.refuse(code);
          } else {
            script.quiet(10).accept(call);
          }
        };

    assertThat(script.serve(Duration.ofMinutes(10), server))
        .anyMatch(call -> call.what().equals("probe"))
        .hasSizeLessThanOrEqualTo(50);
    assertThat(script.states).containsExactly(InformerState.SYNCED);

    script.calls.get(script.calls.size() - 1).cut();
    script.serve(PROMISED, server);
    assertThat(informer.status().state()).isEqualTo(InformerState.SYNCED);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {"type=a|type=a,metadata.name=informer-probe", "metadata.name=a|metadata.name=a"})
  void probeAsksForOneKeyWithinWhatTheWatchCovers(String fields, String asked) {
    script.sync();
    script.open(
        Script.WIDGETS.inAllNamespaces().withLabelSelector("a=b").withFieldSelector(fields));
    script.sync().cut();

    Call probe = script.expect("probe");
    assertThat(probe.path()).isEqualTo("/apis/acme.test/v1/namespaces/default/widgets");
    assertThat(probe.parameter("labelSelector")).isEqualTo("a=b");
    assertThat(probe.parameter("fieldSelector")).isEqualTo(asked);
  }

  @RepeatedTest(5)
  void serverThatAnswersAgainIsListedWithoutTheOutagesBackOff() {
    script.sync().cut();
    script.serve(Duration.ofMinutes(1), Call::cut);
    script.expect("probe").list(20);
    Call expired = script.expect("watch from 10");
    expired.refuse(410);

    assertThat(script.expect("list").at.minus(expired.at))
        .isBetween(Duration.ofMillis(500), Duration.ofSeconds(1));
  }

  @Test
  void longerWatchesCostFewerRequestsAndAreNotStale() {
    try (Script patient = new Script(new WatchLength(Duration.ofMinutes(5)))) {
      patient.open(Script.WIDGETS);
      List<Call> calls = patient.serve(Duration.ofHours(1), patient.quiet(10));

      assertThat(calls)
          .hasSizeLessThanOrEqualTo(32)
          .filteredOn(call -> call.parameter("watch") != null)
          .allSatisfy(
              call ->
                  assertThat(length(call)).isBetween(Duration.ofMinutes(4), Duration.ofMinutes(5)));
      assertThat(patient.states).containsExactly(InformerState.SYNCED);
    }
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      value = {
        "500|etcdserver: request timed out|etcdserver: request timed out",
        "500|cannot decode {password: private}|the server answers with an error (500). Check",
        "500|conversion webhook for a.b/v1, Kind=W failed: private is no size|Kind=W failed'",
        "429|storage is (re)initializing: cannot decode private|storage is (re)initializing'",
        "401|token has expired|It says 'token has expired'"
      })
  void serversWordsAreKeptUnlessTheyMightQuoteAnObject(int code, String said, String shown) {
    script.expect("list").answer(code, Map.of()).send(Wire.json("{'message':'%s'}", said)).end();

    assertThat(problem()).contains(shown).doesNotContain("private");
  }
}
