package io.github.kubeinformer.internal.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.kubeinformer.EventType;
import io.github.kubeinformer.testing.Logs;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;

/** Promise 9. */
class RetryTest {

  private static final Duration HOUR = Duration.ofHours(1);

  private final Bench bench = new Bench();

  @ParameterizedTest
  @EnumSource(EventType.class)
  void failedEventOfEachTypeIsRetried(EventType type) {
    bench.failWhen(event -> event.type() == type && event.attempt() < 3);
    Delivery delivery = bench.subscribe(Bench.ALL);
    List<String> calls = new ArrayList<>();
    List<Runnable> steps =
        List.of(
            () -> bench.put("a", 1),
            () -> bench.put("a", 2),
            () -> delivery.resyncEvery(HOUR.minusMinutes(1)),
            () -> bench.delete("a"));
    for (Runnable step : steps) {
      step.run();
      calls.addAll(bench.run(HOUR));
    }
    assertThat(calls)
        .hasSize(6)
        .filteredOn(call -> call.startsWith(type.name()))
        .map(call -> call.replaceAll("[^#]+#?(\\d?)$", "$1"))
        .containsExactly("", "2", "3");
    assertThat(delivery.backlog()).isZero();
  }

  @Test
  void backOffIsJitteredAndGrowsFrom100MsTo5Minutes() {
    bench.failWhen(event -> true);
    bench.subscribe(Bench.ALL);
    bench.put("a", 1);
    bench.run();
    List<Duration> waits = new ArrayList<>();
    while (waits.size() < 30) {
      waits.add(bench.timer.next().orElseThrow());
      assertThat(bench.run(waits.get(waits.size() - 1)))
          .containsExactly("ADDED a=1#" + (waits.size() + 1));
    }
    assertThat(waits.get(0)).isBetween(Duration.ofMillis(100), Duration.ofMillis(125));
    assertThat(waits.subList(0, 12)).isSorted();
    assertThat(waits.subList(13, 30))
        .allSatisfy(
            wait -> assertThat(wait).isBetween(Duration.ofMinutes(3), Duration.ofMinutes(5)));
    assertThat(Set.copyOf(waits.subList(13, 30))).hasSizeGreaterThan(5);
  }

  @Test
  void newerEventMergesWithTheFailedOneAndIsTriedAtOnce() {
    bench.put("a", 1);
    Delivery delivery = bench.subscribe(Bench.ALL);
    bench.run();
    bench.failWhen(event -> event.resource().getSpec().size() == 2);
    bench.put("a", 2);
    bench.run(HOUR);
    assertThat(delivery.failing()).isOne();
    bench.put("a", 3);
    assertThat(bench.run()).containsExactly("UPDATED a=3<1");
    assertThat(bench.timer.next()).isEmpty();
  }

  @Test
  void failingObjectDelaysNoOtherAndAnErrorKillsNothing() {
    bench.behaviour =
        event -> {
          if (event.key().name().equals("bad")) {
            throw new StackOverflowError();
          }
        };
    bench.subscribe(Bench.ALL);
    bench.put("bad", 1);
    bench.put("good", 1);
    assertThat(bench.run()).containsExactly("ADDED bad=1", "ADDED good=1");
    assertThat(bench.run(Duration.ofMillis(125))).containsExactly("ADDED bad=1#2");
  }

  @Test
  void maxAttemptsEndsInOneErrorLineAndACount() {
    try (Logs logs = new Logs()) {
      bench.put("a", 1);
      Delivery delivery = bench.subscribe(Bench.ALL.withMaxAttempts(2));
      bench.run();
      bench.failWhen(event -> event.resource().getSpec().size() == 2);
      bench.put("a", 2);
      assertThat(bench.run(HOUR)).containsExactly("UPDATED a=2<1", "UPDATED a=2<1#2");
      assertThat(logs.with("ERROR"))
          .containsExactly("ERROR Handler 'h' gave up on UPDATED of 'ns/a' after 2 attempts.");
      assertThat(bench.stats.givenUp()).isOne();
      assertThat(delivery.backlog()).isZero();

      bench.put("a", 3);
      assertThat(bench.run()).containsExactly("UPDATED a=3<1");
    }
  }

  @Test
  void handlerThatAlwaysFailsDoesNotFloodTheLog() {
    try (Logs logs = new Logs()) {
      bench.failWhen(event -> true);
      bench.subscribe(Bench.ALL.withMaxAttempts(5));
      IntStream.range(0, 500).forEach(i -> bench.put("w" + i, 1));
      assertThat(bench.run(Duration.ofMinutes(1))).hasSize(2500);
      assertThat(logs.with("Handler")).hasSize(13);
      bench.put("later", 1);
      bench.run();
      assertThat(logs.with("2497 more like this")).hasSize(1);
    }
  }

  @ParameterizedTest
  @EnumSource(names = {"ADDED", "DELETED"})
  void failedDeletionsOfNamesThatComeAndGoDoNotPileUp(EventType wanted) {
    bench.failWhen(event -> true);
    Delivery delivery = bench.subscribe(Bench.ALL.on(wanted));
    for (int i = 0; i < 10_003; i++) {
      bench.put("w" + i, 1);
      bench.delete("w" + i);
      bench.run();
    }
    assertThat(bench.stats.givenUp()).isEqualTo(2);
    assertThat(delivery.backlog()).isEqualTo(10_001);
    bench.failWhen(event -> false);
    String rest = wanted == EventType.DELETED ? "=1<1#2" : "=1#2";
    assertThat(bench.run(HOUR))
        .hasSize(10_001)
        .contains(wanted + " w2" + rest)
        .doesNotContain(wanted + " w1" + rest);
  }

  @Test
  void deletingEverythingWhileTheHandlerFailsLosesNothing() {
    IntStream.range(0, 10_050).forEach(i -> bench.put("w" + i, 1));
    bench.subscribe(Bench.ALL.on(EventType.DELETED));
    bench.failWhen(event -> true);
    IntStream.range(0, 10_050).forEach(i -> bench.delete("w" + i));
    bench.run();

    bench.failWhen(event -> false);
    assertThat(bench.run(HOUR).size()).isEqualTo(10_050);
  }

  @Test
  void changeThatWasGivenUpIsNotAcceptedByAFilterOrAResync() {
    Delivery delivery = bench.subscribe(Bench.ALL.withMaxAttempts(1).skippingStatusUpdates());
    bench.put("a", 1);
    bench.run();
    bench.failWhen(event -> true);
    bench.put("a", 2);
    assertThat(bench.run()).containsExactly("UPDATED a=2<1");

    bench.failWhen(event -> false);
    bench.putStatus("a", 7);
    delivery.resyncEvery(Duration.ofMinutes(1));
    assertThat(bench.run(Duration.ofMinutes(3))).startsWith("UPDATED a=2<1", "RESYNC a=2");
  }
}
