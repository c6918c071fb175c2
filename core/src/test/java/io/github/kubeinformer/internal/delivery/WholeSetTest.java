package io.github.kubeinformer.internal.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.kubeinformer.HandlerOptions;
import io.github.kubeinformer.testing.Logs;
import io.github.kubeinformer.testing.Widget;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.UUID;
import java.util.function.Consumer;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

class WholeSetTest {

  private static final Duration HOUR = Duration.ofHours(1);

  private final Bench bench = new Bench();
  private int failuresLeft;

  private Delivery subscribe(HandlerOptions options) {
    Consumer<List<Widget>> listener =
        all -> {
          bench.calls.add(
              all.stream()
                  .map(widget -> widget.getMetadata().getName() + widget.getSpec().size())
                  .collect(Collectors.joining(",")));
          if (failuresLeft-- > 0) {
            throw new IllegalStateException("failing on purpose");
          }
        };
    return bench.attach(
        new SetDelivery<Widget>(
            bench.context(options),
            cluster -> bench.decoder,
            () -> Set.of("local"),
            all -> listener.accept(all.get("local"))));
  }

  @Test
  void isCalledOnceEvenIfEmptyAndThenOnceForManyChangesSortedByKey() {
    subscribe(Bench.ALL);
    assertThat(bench.run()).containsExactly("");
    Stream.of("c", "a", "d", "b").forEach(name -> bench.put(name, 1));
    bench.delete("d");
    assertThat(bench.run(HOUR)).containsExactly("a1,b1,c1");
  }

  @Test
  void isRetriedAndCaughtUpOnlyOnceItHasReturnedNormally() {
    failuresLeft = 3;
    bench.put("a", 1);
    Delivery delivery = subscribe(Bench.ALL);
    assertThat(bench.run()).containsExactly("a1");
    assertThat(delivery.failing()).isOne();
    bench.put("a", 2);
    assertThat(bench.run()).containsExactly("a2");
    assertThat(delivery.caughtUp()).isNotDone();
    assertThat(bench.run(HOUR)).containsExactly("a2", "a2");
    assertThat(delivery.caughtUp()).isDone();
  }

  @Test
  void givesUpAtMaxAttempts() {
    failuresLeft = 100;
    subscribe(Bench.ALL.withMaxAttempts(3));
    assertThat(bench.run(HOUR)).hasSize(3);
    assertThat(bench.stats.givenUp()).isOne();
  }

  @Test
  void resyncsAndSkipsStatusUpdates() {
    bench.put("a", 1);
    subscribe(Bench.ALL.skippingStatusUpdates()).resyncEvery(HOUR);
    bench.run();
    bench.putStatus("a", 2);
    assertThat(bench.run()).isEmpty();
    assertThat(bench.run(HOUR.multipliedBy(2))).containsExactly("a1", "a1");
  }

  @Test
  void resyncDoesNotCutABackOffShort() {
    failuresLeft = Integer.MAX_VALUE;
    subscribe(Bench.ALL).resyncEvery(Duration.ofSeconds(1));
    bench.run(HOUR);
    assertThat(bench.run(HOUR)).hasSizeBetween(10, 20);
  }

  @Test
  void keepsTheLastStateThatFitted() {
    bench.put("a", 1);
    subscribe(Bench.ALL);
    bench.run();
    bench.put("a", "[]");
    bench.put("b", "[]");
    assertThat(bench.run()).containsExactly("a1");
  }

  @Test
  void warnsOnceAbove2000Objects() {
    try (Logs logs = new Logs()) {
      IntStream.range(0, 2000).forEach(i -> bench.put("w" + i, 1));
      subscribe(Bench.ALL);
      for (int warnings : new int[] {0, 1, 1}) {
        bench.run();
        assertThat(logs.with("more than 2,000")).hasSize(warnings);
        bench.put(UUID.randomUUID().toString(), 1);
      }
    }
  }
}
