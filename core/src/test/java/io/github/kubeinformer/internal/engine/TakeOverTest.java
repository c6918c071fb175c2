package io.github.kubeinformer.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.kubeinformer.HandlerOptions;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.internal.delivery.HandlerLimits;
import io.github.kubeinformer.internal.election.LeaseSettings;
import io.github.kubeinformer.internal.watch.protocol.WatchLength;
import io.github.kubeinformer.testing.Call;
import io.github.kubeinformer.testing.LeaseServer;
import io.github.kubeinformer.testing.Logs;
import io.github.kubeinformer.testing.Widget;
import io.github.kubeinformer.testing.Wire;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** A new leader with a watch in each of 600 namespaces, on a server whose lists take 0.1 s. */
class TakeOverTest {
  private static final int NAMESPACES = 600;
  private static final Duration LIST = Duration.ofMillis(100);

  @AutoClose private final Logs logs = new Logs();

  @AutoClose
  private final Script script =
      new Script(
          WatchLength.DEFAULT,
          new EngineSettings(
              "shop",
              List.of(),
              new LeaseSettings(
                  "shop",
                  "ns",
                  Duration.ofSeconds(15),
                  Duration.ofSeconds(10),
                  Duration.ofMillis(1500),
                  1),
              HandlerLimits.DEFAULTS));

  private final LeaseServer leases = new LeaseServer();
  private final List<String> calls = new ArrayList<>();
  private String minor = "34";
  private long version = 10;

  /** The version in each bookmark, or -1 if there are none. */
  private long bookmark = 20;

  private int size = 1;

  private void answer(Call call) {
    if (call.path().contains("/leases")) {
      LeaseServer.Answer answer = leases.handle(call.request);
      call.answer(answer.code(), Map.of()).send(answer.body()).end();
    } else if (call.path().equals("/version")) {
      call.open().send(Wire.json("{'major':'1','minor':'%s'}", minor)).end();
    } else if (call.parameter("watch") != null) {
      Duration length = Duration.ofSeconds(Long.parseLong(call.parameter("timeoutSeconds")));
      script.timer.after(length, call.open()::end);
      if (length.toSeconds() == 3 && bookmark >= 0) {
        script.timer.after(
            Duration.ofSeconds(1),
            () ->
                call.event(
                    "BOOKMARK", Wire.json("{'metadata':{'resourceVersion':'%d'}}", bookmark)));
      }
    } else if (call.what().equals("list") && call.path().contains("/ns/")) {
      script.timer.after(
          LIST, () -> call.list(version, Wire.widget("a", "u", size, size, size, 0)));
    } else {
      script.timer.after(LIST, () -> call.list(version));
    }
  }

  /** Returns the requests of the given time after the replica has joined the election. */
  private List<Call> takeOver(int sizeOnTheServer, Duration time) {
    String[] others = IntStream.range(1, NAMESPACES).mapToObj(i -> "ns" + i).toArray(String[]::new);
    script.open(Script.WIDGETS.inNamespaces(others));
    Informer<Widget> informer = script.open(Script.WIDGETS);
    script.serve(Duration.ofSeconds(18), this::answer);
    version = 20;
    size = sizeOnTheServer;
    informer.subscribe(
        HandlerOptions.defaults().leaderOnly(),
        event -> calls.add(event.type() + " " + event.resource().getSpec().size()));
    return script.serve(time, this::answer);
  }

  @Test
  void watchesShareTheirProbesAndCatchUpAtABookmark() {
    List<Call> requests = takeOver(1, Duration.ofSeconds(2));

    assertThat(calls).containsExactly("ADDED 1");
    assertThat(requests).filteredOn(call -> call.what().equals("probe")).hasSizeLessThan(20);
    assertThat(requests).noneMatch(call -> call.what().equals("list"));
    assertThat(logs.with("WARN")).isEmpty();
  }

  /** The lists take 15 s, which is longer than a leader waits without progress. */
  @ParameterizedTest
  @ValueSource(longs = {-1, 12})
  void serverThatLagsInSilenceIsNotBelievedAndTheLeaseIsKeptWhileListsMakeProgress(long lagging) {
    bookmark = lagging;

    takeOver(2, Duration.ofSeconds(25));

    assertThat(calls).containsExactly("ADDED 2");
    assertThat(logs.with("lets another try")).isEmpty();
  }

  @Test
  void serverFromBeforeSuchBookmarksIsNotListedAgain() {
    minor = "30+";
    bookmark = 12;

    assertThat(takeOver(1, Duration.ofSeconds(2))).noneMatch(call -> call.what().equals("list"));
    assertThat(calls).containsExactly("ADDED 1");
  }

  @Test
  void onlySomeWatchesOpenAtOnceAndThoseThatHangSoonMakeRoom() {
    script.open(
        Script.WIDGETS.inNamespaces(
            IntStream.range(0, 100).mapToObj(i -> "ns" + i).toArray(String[]::new)));
    Consumer<Call> onlyLists =
        call -> {
          if (call.parameter("watch") == null) {
            call.list(10);
          }
        };

    assertThat(script.serve(Duration.ofSeconds(1), onlyLists)).hasSize(100 + 64);
    assertThat(script.serve(Duration.ofSeconds(2), onlyLists)).hasSize(100 - 64);
  }
}
