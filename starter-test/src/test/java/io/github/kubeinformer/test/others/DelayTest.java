package io.github.kubeinformer.test.others;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.Reconciler;
import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.annotation.Autowired;

/** An explicit delay beats the back-off. */
class DelayTest extends OthersCase {

  @Autowired Clock clock;
  private final List<Instant> calls = new CopyOnWriteArrayList<>();

  private Reconciler<Shelf> pausing(Duration pause, boolean throwing) {
    return (shelf, run) -> {
      calls.add(clock.instant());
      run.againAfter(pause);
      run.notReady("Throttled", "The provider has asked for a pause.");
      if (throwing) {
        throw new IllegalStateException("failing on purpose");
      }
    };
  }

  @ParameterizedTest
  @CsvSource({"false, true", "false, false", "true, true", "true, false"})
  void nothingIsCalledDuringThePause(boolean inFinalizer, boolean throwing) {
    Reconciler<Shelf> pausing = pausing(Duration.ofSeconds(60), throwing);
    reconcile(
        SHARDED.withCondition("Ready").withResync(Duration.ofHours(1)),
        inFinalizer ? (shelf, run) -> {} : pausing,
        pausing);
    Instant start = clock.instant();
    HasMetadata shelf = put("Shelf", "a", "spec: {}");
    if (inFinalizer) {
      cluster.delete(shelf);
    }

    cluster.advance(Duration.ofSeconds(150));

    assertThat(calls).containsExactly(start, start.plusSeconds(60), start.plusSeconds(120));
  }

  @Test
  void changeOfTheObjectEndsThePause() {
    reconcile(pausing(Duration.ofSeconds(60), true));
    put("Shelf", "a", "spec: {}");
    put("Shelf", "a", "spec: {size: 1}");

    assertThat(calls).hasSize(2);
  }

  @Test
  void failingRunThatAsksForNoDelayDoesNotSpin() {
    reconcile(pausing(Duration.ZERO, true));
    put("Shelf", "a", "spec: {}");
    cluster.advance(Duration.ofSeconds(1));

    assertThat(calls).hasSize(11);
  }
}
