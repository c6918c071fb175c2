package io.github.kubeinformer.internal.delivery;

import static io.github.kubeinformer.EventType.ADDED;
import static io.github.kubeinformer.EventType.DELETED;
import static io.github.kubeinformer.EventType.UPDATED;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Version;
import io.github.kubeinformer.HandlerOptions;
import io.github.kubeinformer.InformerEvent;
import io.github.kubeinformer.internal.store.Decoder;
import io.github.kubeinformer.testing.Widget;
import io.github.kubeinformer.testing.Wire;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Promise 10: one test for each row of the merging table, and for the filters. */
class MergingTest {

  private static final Duration HOUR = Duration.ofHours(1);

  private final Bench bench = new Bench();

  private Delivery accepted(HandlerOptions options) {
    bench.put("a", 1);
    Delivery delivery = bench.subscribe(options);
    bench.run();
    return delivery;
  }

  /** Leaves a RESYNC, or whatever was there first, waiting. */
  private void resyncWhilePaused(Delivery delivery) {
    delivery.pause();
    delivery.resyncEvery(HOUR);
    bench.run(HOUR);
    delivery.resume();
  }

  @Test
  void addedThenUpdateIsAddedLatest() {
    bench.subscribe(Bench.ALL);
    bench.put("a", 1);
    bench.put("a", 2);
    assertThat(bench.run()).containsExactly("ADDED a=2");
  }

  @Test
  void updatedThenUpdateHasTheLastAcceptedStateAsPrevious() {
    accepted(Bench.ALL);
    bench.put("a", 2);
    bench.put("a", 3);
    assertThat(bench.run()).containsExactly("UPDATED a=3<1");
  }

  @Test
  void addedNeverAttemptedThenDeleteIsNothing() {
    Delivery delivery = bench.subscribe(Bench.ALL);
    bench.put("a", 1);
    bench.delete("a");
    assertThat(delivery.backlog()).isZero();
    assertThat(bench.run()).isEmpty();
  }

  @Test
  void attemptedAddedThenDeleteIsDeleted() {
    bench.failWhen(event -> event.type() == ADDED);
    accepted(Bench.ALL);
    bench.delete("a");
    assertThat(bench.run(HOUR)).containsExactly("DELETED a=1");
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void deleteDuringTheAddedCallIsDeleted(boolean callFails) {
    bench.subscribe(Bench.ALL);
    bench.duringNextCall(() -> bench.delete("a"), callFails);
    bench.put("a", 1);
    assertThat(bench.run(HOUR))
        .containsExactly("ADDED a=1", callFails ? "DELETED a=1" : "DELETED a=1<1");
  }

  @ParameterizedTest
  @CsvSource({"true, UPDATED a=3<1", "false, UPDATED a=3<2"})
  void updateDuringACallFollowsIt(boolean callFails, String next) {
    accepted(Bench.ALL);
    bench.duringNextCall(() -> bench.put("a", 3), callFails);
    bench.put("a", 2);
    assertThat(bench.run(HOUR)).containsExactly("UPDATED a=2<1", next);
  }

  @Test
  void updatedThenDeleteIsDeletedWithTheLastKnownState() {
    accepted(Bench.ALL);
    bench.put("a", 2);
    bench.delete("a");
    assertThat(bench.run()).containsExactly("DELETED a=2<1");
  }

  @Test
  void newUidIsTheOldObjectsDeletionAndThenAdded() {
    accepted(Bench.ALL);
    bench.put("a", 2);
    bench.recreate("a", 3);
    bench.put("b", 1);
    bench.recreate("b", 2);
    assertThat(bench.run())
        .containsExactlyInAnyOrder("DELETED a=2<1", "ADDED a=3", "ADDED b=2")
        .containsSubsequence("DELETED a=2<1", "ADDED a=3");
  }

  @Test
  void nothingReplacesAWaitingDeletion() {
    accepted(Bench.ALL);
    bench.failWhen(event -> event.type() == DELETED && event.attempt() < 3);
    bench.delete("a");
    assertThat(bench.run()).containsExactly("DELETED a=1<1");
    bench.put("a", 2);
    bench.recreate("a", 3);
    assertThat(bench.run(HOUR)).containsExactly("DELETED a=1<1#2", "DELETED a=1<1#3", "ADDED a=3");
  }

  @Test
  void resyncThenAChangeIsTheChange() {
    resyncWhilePaused(accepted(Bench.ALL));
    bench.put("a", 2);
    assertThat(bench.run()).containsExactly("UPDATED a=2<1");
  }

  @Test
  void anythingThenResyncIsWhatWasWaiting() {
    Delivery delivery = accepted(Bench.ALL);
    bench.put("a", 2);
    bench.put("b", 1);
    resyncWhilePaused(delivery);
    assertThat(bench.run()).containsExactly("UPDATED a=2<1", "ADDED b=1");
  }

  @Test
  void excludedEventCountsAsAccepted() {
    bench.subscribe(Bench.ALL.on(UPDATED, DELETED));
    bench.put("a", 1);
    bench.put("a", 2);
    bench.put("b", 1);
    bench.delete("b");
    assertThat(bench.run()).containsExactly("UPDATED a=2<1", "DELETED b=1<1");
  }

  @Test
  void excludedEventDisplacesNoWaitingOne() {
    bench.subscribe(Bench.ALL.on(ADDED));
    bench.put("a", 1);
    bench.put("a", 2);
    bench.delete("a");
    assertThat(bench.run()).containsExactly("ADDED a=2");
  }

  @Test
  void statusUpdatesAreSkippedAndCountAsAccepted() {
    accepted(Bench.ALL.skippingStatusUpdates());
    bench.putStatus("a", 7);
    assertThat(bench.run()).isEmpty();
    bench.behaviour =
        event -> assertThat(event.previous().orElseThrow().getStatus().count()).isEqualTo(7);
    bench.put("a", 2);
    bench.putStatus("a", 8);
    assertThat(bench.run(HOUR)).containsExactly("UPDATED a=2<1");
  }

  @Test
  void skippedUpdateDoesNotHurryARetry() {
    bench.failWhen(event -> true);
    accepted(Bench.ALL.skippingStatusUpdates());
    bench.putStatus("a", 7);
    assertThat(bench.run()).isEmpty();
  }

  @Test
  void nothingIsSkippedForAKindWithNoGeneration() {
    bench.subscribe(Bench.ALL.skippingStatusUpdates());
    bench.store.put(Wire.scan(Wire.widget("a", "u", 1, 0, 1, 0)));
    bench.run();
    bench.store.put(Wire.scan(Wire.widget("a", "u", 2, 0, 1, 1)));
    assertThat(bench.run()).containsExactly("UPDATED a=1<1");
  }

  @Group("acme.test")
  @Version("v1")
  static class Counted extends Widget {
    static final AtomicInteger BOUND = new AtomicInteger();

    Counted() {
      BOUND.incrementAndGet();
    }
  }

  @Test
  void objectsAreBoundJustBeforeTheCallAndPreviousOnlyIfAsked() {
    List<InformerEvent<Counted>> events = new ArrayList<>();
    Decoder<Counted> decoder = new Decoder<>("x", Counted.class, Wire.BINDING, bench.timer);
    bench.put("a", 1);
    bench.attach(new EventDelivery<>(bench.context(Bench.ALL), cluster -> decoder, events::add));
    bench.run();
    Counted.BOUND.set(0);
    IntStream.range(2, 10).forEach(size -> bench.put("a", size));
    assertThat(Counted.BOUND).hasValue(0);
    bench.run();
    assertThat(Counted.BOUND).hasValue(1);
    assertThat(events.get(1).previous()).isPresent();
    assertThat(Counted.BOUND).hasValue(2);
  }
}
