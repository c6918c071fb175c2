package io.github.kubeinformer.internal.delivery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.github.kubeinformer.EventType;
import io.github.kubeinformer.HandlerOptions;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.delivery.queue.RetryPolicy;
import io.github.kubeinformer.internal.store.Store;
import io.github.kubeinformer.testing.Deliberate;
import io.github.kubeinformer.testing.Logs;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.Wire;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import net.jqwik.api.ForAll;
import net.jqwik.api.Property;
import net.jqwik.api.ShrinkingMode;
import org.junit.jupiter.api.Test;

class EveryChangeTest {

  private static final HandlerOptions EVERY = Bench.ALL.everyChange();

  private Bench bench = new Bench();
  private final List<String> gaps = new ArrayList<>();

  private Delivery subscribe(HandlerOptions options) {
    bench.behaviour =
        event -> {
          if (event.afterGap()) {
            gaps.add(event.type() + " " + event.key().name());
          }
        };
    return bench.subscribe(options);
  }

  @Test
  void changeThatDidNotFitIsDeliveredOnceAFilteredChangeHasCorrectedIt() {
    bench.subscribe(EVERY.on(EventType.ADDED));
    bench.put("a", "\"many\"");
    bench.put("a", 2);
    assertThat(bench.run()).containsExactly("ADDED a=2");
  }

  @Test
  void objectThatComesAndGoesWhileTheHandlerIsBusyGivesEveryEvent() {
    subscribe(EVERY);
    bench.put("a", 1);
    bench.put("a", 2);
    bench.put("a", 3);
    bench.delete("a");
    bench.put("a", 4);

    assertThat(bench.run())
        .containsExactly(
            "ADDED a=1", "UPDATED a=2<1", "UPDATED a=3<2", "DELETED a=3<3", "ADDED a=4");
    assertThat(gaps).isEmpty();
    assertThat(bench.stats.merged()).isZero();
  }

  @Test
  void failedEventHoldsBackOnlyItsOwnObject() {
    bench.subscribe(EVERY);
    bench.failWhen(event -> event.resource().getSpec().size() == 1 && event.attempt() < 3);
    bench.put("a", 1);
    bench.run();
    bench.put("a", 2);
    bench.put("b", 5);

    assertThat(bench.run()).containsExactly("ADDED b=5");
    assertThat(bench.run(Duration.ofSeconds(1)))
        .containsExactly("ADDED a=1#2", "ADDED a=1#3", "UPDATED a=2<1");
  }

  @Test
  void eventsThatAreNotAskedForDisplaceNone() {
    subscribe(EVERY.skippingStatusUpdates().on(EventType.UPDATED));
    bench.put("a", 1);
    bench.put("a", 2);
    bench.putStatus("a", 7);
    bench.put("a", 3);
    bench.delete("a");

    assertThat(bench.run()).containsExactly("UPDATED a=2<1", "UPDATED a=3<2");
    assertThat(gaps).isEmpty();
  }

  @Test
  void pastTheLimitStatesMergeAndSaySoUntilItHasCaughtUp() {
    bench.limits = new HandlerLimits(RetryPolicy.USUAL, 1000);
    Delivery delivery = subscribe(EVERY);
    try (Logs logs = new Logs()) {
      IntStream.rangeClosed(1, 20).forEach(size -> bench.put("a", size));
      bench.put("brief", 1);
      bench.delete("brief");
      assertThat(logs.with("is 1000 bytes of changes behind")).hasSize(1);
    }
    assertThat(delivery.isOverflowing()).isTrue();
    assertThat(bench.run())
        .containsExactly(
            "ADDED a=1", "DELETED brief=1", "UPDATED a=2<1", "UPDATED a=3<2", "UPDATED a=20<3");
    assertThat(gaps).containsExactly("DELETED brief", "UPDATED a");

    bench.put("a", 21);
    bench.put("a", 22);
    assertThat(bench.run()).containsExactly("UPDATED a=21<20", "UPDATED a=22<21");
    assertThat(gaps).hasSize(2);
    assertThat(delivery.isOverflowing()).isFalse();
    assertThat(bench.stats.overflows()).isOne();
  }

  @Test
  void ordinaryHandlerIsToldOfMergingToo() {
    subscribe(Bench.ALL);
    bench.put("merged", 1);
    bench.put("merged", 2);
    bench.put("single", 1);
    bench.run();
    bench.put("merged", 3);
    bench.run();

    assertThat(gaps).containsExactly("ADDED merged");
  }

  /** A pod takes about 700 bytes. */
  @Test
  void defaultLimitTakesFiftyThousandStatesOfAKilobyte() {
    bench.put("a", "\"" + Samples.noise(1, 850) + "\"");
    Backlog backlog = new Backlog(HandlerLimits.DEFAULTS.backlogBytes(), bench.stats);

    assertThat(
            IntStream.range(0, 50_000)
                .map(i -> backlog.admit(bench.store.get(new ResourceKey("ns", "a"))))
                .min()
                .orElseThrow())
        .isGreaterThan(1200);
  }

  @Test
  void burstOfShortLivedObjectsLosesNothing() {
    subscribe(EVERY);
    for (int i = 0; i < 10_100; i++) {
      bench.put("w" + i, 1);
      bench.delete("w" + i);
    }

    assertThat(bench.run()).hasSize(20_200);
  }

  @Property(tries = 300, seed = "16", shrinking = ShrinkingMode.OFF)
  void withoutTheFlagPreviousIsTheStateJustBefore(@ForAll long seed) {
    Random random = new Random(seed);
    bench = new Bench();
    boolean roomy = random.nextBoolean();
    boolean lossy = random.nextBoolean();
    bench.limits = roomy ? HandlerLimits.DEFAULTS : new HandlerLimits(RetryPolicy.USUAL, 2000);
    // Each object's name is its own, and its states count from 1.
    Map<String, Integer> server = new TreeMap<>();
    Map<String, Integer> born = new HashMap<>();
    Map<String, Integer> accepted = new HashMap<>();
    Map<String, String> stored = new HashMap<>();
    List<Throwable> violations = new ArrayList<>();
    AtomicInteger version = new AtomicInteger();
    Runnable write =
        () -> {
          String name =
              server.size() < 3
                  ? "w" + born.size()
                  : List.copyOf(server.keySet()).get(random.nextInt(3));
          if (server.containsKey(name) && random.nextInt(6) == 0) {
            server.remove(name);
            bench.store.remove(Wire.scan(stored.remove(name)));
            return;
          }
          int size = server.merge(name, 1, Integer::sum);
          born.put(name, size);
          stored.put(name, Wire.widget(name, name, version.incrementAndGet(), size, size, 0));
          if (lossy && random.nextInt(8) == 0) {
            size = server.merge(name, 1, Integer::sum);
            born.put(name, size);
            stored.put(name, Wire.widget(name, name, version.incrementAndGet(), size, size, 0));
            Store.Staging list = bench.store.stage();
            stored.values().forEach(object -> list.add(Wire.scan(object)));
            list.publish();
          } else {
            bench.store.put(Wire.scan(stored.get(name)));
          }
        };
    Set<String> deleted = new HashSet<>();
    Delivery delivery =
        bench.subscribe(
            EVERY.withMaxAttempts(lossy ? 2 : 0),
            event -> {
              String name = event.key().name();
              int size = event.resource().getSpec().size();
              int last = accepted.getOrDefault(name, 0);
              Stream.ofNullable(
                      catchThrowable(
                          () -> {
                            assertThat(event.previous().map(one -> one.getSpec().size()))
                                .isEqualTo(
                                    Optional.of(last).filter(any -> accepted.containsKey(name)));
                            if (event.afterGap()) {
                              assertThat(lossy || !roomy).as("a reason for a gap").isTrue();
                              assertThat(size).isGreaterThanOrEqualTo(last);
                            } else {
                              assertThat(size)
                                  .isEqualTo(event.type() == EventType.DELETED ? last : last + 1);
                            }
                          }))
                  .forEach(violations::add);
              if (version.get() < 150 && random.nextInt(4) == 0) {
                write.run();
              }
              if (random.nextInt(4) == 0) {
                throw new Deliberate();
              }
              accepted.put(name, size);
              if (event.type() == EventType.DELETED) {
                deleted.add(name);
              }
            });
    while (version.get() < 150) {
      IntStream.range(0, random.nextInt(15)).forEach(i -> write.run());
      bench.run(Duration.ofMillis(random.nextInt(200)));
    }
    bench.run(Duration.ofHours(1));

    assertThat(violations).isEmpty();
    assertThat(delivery.backlog()).isZero();
    assertThat(delivery.isOverflowing()).isFalse();
    if (!lossy) {
      assertThat(accepted).isEqualTo(born);
      assertThat(deleted).hasSize(born.size() - server.size());
    }
  }
}
