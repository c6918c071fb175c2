package io.github.kubeinformer.internal.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.kubeinformer.EventType;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

/** What a handler that is never called can be owed. */
class BoundsTest {

  private final Bench bench = new Bench();

  @ParameterizedTest
  @CsvSource({"ADDED UPDATED,true", "ADDED UPDATED,false", "DELETED,true", "DELETED,false"})
  void namesThatComeAndGoDoNotPileUp(String on, boolean unique) {
    Delivery delivery =
        bench.subscribe(
            Bench.ALL.on(
                Stream.of(on.split(" ")).map(EventType::valueOf).toArray(EventType[]::new)));

    for (int i = 0; i < 10_101; i++) {
      bench.put(unique ? "w" + i : "w", i);
      bench.delete(unique ? "w" + i : "w");
    }

    assertThat(delivery.backlog()).isEqualTo(unique ? 10_001 : 1);
    assertThat(bench.stats.givenUp()).isEqualTo(100);
    assertThat(bench.run()).hasSize(10_001).first().asString().matches(".*=100(<100)?");
  }

  @Test
  void deletingEverythingAtOnceLosesNothing() {
    IntStream.range(0, 10_100).forEach(i -> bench.put("w" + i, 1));
    bench.subscribe(Bench.ALL.on(EventType.DELETED));

    IntStream.range(0, 10_100).forEach(i -> bench.delete("w" + i));

    assertThat(bench.run()).hasSize(10_100);
  }
}
