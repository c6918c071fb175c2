package io.github.kubeinformer.internal.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.kubeinformer.EventType;
import io.github.kubeinformer.testing.Recorder;
import io.github.kubeinformer.testing.Widget;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;

/** Promise 11, and the order among real changes, initial objects and resyncs. */
class OrderTest {

  private static final Duration PERIOD = Duration.ofMinutes(10);

  private final Bench bench = new Bench();

  private void fill(String prefix, int count) {
    IntStream.range(0, count).forEach(i -> bench.put(prefix + i, 1));
  }

  @Test
  void resyncIsSpreadOverThePeriodAndReplaysEachObjectOnce() {
    fill("w", 100);
    bench.subscribe(Bench.ALL).resyncEvery(PERIOD);
    bench.run();
    for (int round = 0; round < 2; round++) {
      Set<String> replayed = new HashSet<>();
      for (int minute = 0; minute < 10; minute++) {
        List<String> calls = bench.run(Duration.ofMinutes(1));
        assertThat(calls).hasSize(10).allMatch(call -> call.startsWith("RESYNC"));
        replayed.addAll(calls);
      }
      assertThat(replayed).hasSize(100);
    }
  }

  @Test
  void objectThatComesDuringAPeriodWaitsNoLongerThanOne() {
    bench.subscribe(Bench.ALL).resyncEvery(PERIOD);
    bench.run(Duration.ofSeconds(1));
    bench.put("late", 1);
    assertThat(bench.run(PERIOD)).containsExactly("ADDED late=1", "RESYNC late=1");
  }

  @Test
  void resyncCostsNothingWithoutAHandlerForIt() {
    fill("w", 3);
    bench.subscribe(Bench.ALL.on(EventType.ADDED)).resyncEvery(PERIOD);
    Delivery closed = bench.subscribe(Bench.ALL);
    closed.resyncEvery(PERIOD);
    closed.close();
    bench.run();
    assertThat(bench.timer.next()).isEmpty();
  }

  @Test
  void realChangesGoBeforeResyncsWhichDoNotPileUp() {
    fill("w", 20);
    Delivery delivery = bench.subscribe(Bench.ALL);
    bench.run();
    delivery.pause();
    delivery.resyncEvery(PERIOD);
    bench.run(PERIOD.multipliedBy(50));
    fill("new", 30);
    delivery.resume();

    List<String> calls = bench.run();
    assertThat(calls).hasSize(50);
    assertThat(calls.subList(0, 30)).allMatch(call -> call.startsWith("ADDED new"));
  }

  @Test
  void initialBacklogYieldsButGetsOneCallInTen() {
    fill("old", 10);
    Delivery delivery = bench.subscribe(Bench.ALL);
    fill("new", 45);
    assertThat(delivery.caughtUp()).isNotDone();

    List<String> calls = bench.run();
    assertThat(IntStream.range(0, 50).filter(i -> calls.get(i).contains("old")))
        .containsExactly(9, 19, 29, 39, 49);
    assertThat(delivery.caughtUp()).isDone();
  }

  @Test
  void caughtUpMeansEachInitialObjectWasAttemptedOrNeedsNoCall() {
    bench.put("fails", 1);
    bench.put("goes", 1);
    bench.put("misfit", "\"x\"");
    bench.failWhen(event -> true);
    Delivery delivery = bench.subscribe(Bench.ALL);
    bench.delete("goes");
    assertThat(delivery.caughtUp()).isNotDone();
    assertThat(bench.run()).containsExactly("ADDED fails=1");
    assertThat(delivery.caughtUp()).isDone();
  }

  @Test
  void eventsSayWhyTheyCame() {
    bench.put("a", 1);
    Recorder<Widget> recorder = new Recorder<>();
    bench.subscribe(Bench.ALL, recorder).resyncEvery(PERIOD);
    bench.run(PERIOD);
    bench.put("a", 2);
    bench.run();
    bench.store.stage().publish();
    bench.run();
    assertThat(recorder.seen())
        .containsExactly(
            "ADDED a INITIAL", "RESYNC a TIMER", "UPDATED a WATCH", "DELETED a RELIST");
  }
}
