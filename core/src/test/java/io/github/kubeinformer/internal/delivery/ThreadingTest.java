package io.github.kubeinformer.internal.delivery;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.kubeinformer.InformerEvent;
import io.github.kubeinformer.InformerListener;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.resource.InformerId;
import io.github.kubeinformer.internal.client.wire.ScannedObject;
import io.github.kubeinformer.internal.delivery.queue.HandlerStats;
import io.github.kubeinformer.internal.election.Ownership;
import io.github.kubeinformer.internal.election.ShardSet;
import io.github.kubeinformer.internal.options.HandlerSettings;
import io.github.kubeinformer.internal.store.ChangeFeed;
import io.github.kubeinformer.internal.store.Decoder;
import io.github.kubeinformer.internal.store.PartitionId;
import io.github.kubeinformer.internal.store.Store;
import io.github.kubeinformer.internal.support.Threads;
import io.github.kubeinformer.testing.Jvm;
import io.github.kubeinformer.testing.Recorder;
import io.github.kubeinformer.testing.Waits;
import io.github.kubeinformer.testing.Widget;
import io.github.kubeinformer.testing.Wire;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.LongAdder;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Tag;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Promises 8, 9 and 12 on real threads. */
class ThreadingTest {

  private final Threads threads = Threads.create(getClass().getClassLoader(), false);
  private final Store store = new Store(false);
  private final Decoder<Widget> decoder = Wire.decoder();
  private final HandlerStats stats = new HandlerStats("h", threads.timer());
  private int version;

  @AfterEach
  void close() {
    threads.closer().run();
  }

  private Delivery subscribe(int concurrency, InformerListener<Widget> listener) {
    Delivery delivery =
        new EventDelivery<>(
            new DeliveryContext(
                "handler",
                HandlerSettings.DEFAULTS.withConcurrency(concurrency),
                Ownership.ALWAYS,
                any -> false,
                new ObservedCalls(
                    new InformerId("widgets", "local"), "handler", () -> CallObserver.NONE),
                stats,
                HandlerLimits.DEFAULTS,
                threads),
            cluster -> decoder,
            listener);
    ChangeFeed feed = new ChangeFeed();
    feed.show(new PartitionId("local", ""), store);
    delivery.subscribe(feed, "local", ShardSet.ALL, null);
    delivery.resume();
    return delivery;
  }

  private void write(int count, int names) {
    for (int i = 0; i < count; i++) {
      store.put(Wire.scan(Wire.widget("w" + version % names, ++version)));
    }
  }

  private void awaitCurrent(Recorder<Widget> recorder) {
    Waits.eventually(
        () ->
            assertThat(recorder.picture())
                .isEqualTo(
                    Recorder.versions(store.snapshot().stream().map(decoder::decode).toList())));
  }

  /** Plain fields, which only the promised ordering protects. */
  private static final class Unguarded {
    boolean inside;
    long calls;
    final Map<ResourceKey, Integer> last = new HashMap<>();

    boolean enterAndLeave(InformerEvent<Widget> event) {
      boolean overlapped = inside;
      inside = true;
      long before = calls;
      // On a busy machine each yield costs a whole time slice.
      if (before % 50 == 0) {
        Thread.yield();
      }
      calls = before + 1;
      Integer earlier = last.put(event.key(), event.resource().getSpec().size());
      inside = false;
      return !overlapped && (earlier == null || earlier <= event.resource().getSpec().size());
    }
  }

  @Test
  void callsNeverOverlapAndEachHappensBeforeTheNext() throws Exception {
    try (Jvm jvm = Jvm.optimizing(Stress.class, "128m", List.of())) {
      jvm.awaitSuccess();
    }
  }

  static class Stress {
    public static void main(String[] arguments) {
      for (int concurrency : List.of(1, 4)) {
        ThreadingTest test = new ThreadingTest();
        test.stress(concurrency);
        test.close();
      }
    }
  }

  private void stress(int concurrency) {
    // With one worker all objects share one state; with several, each has its own.
    Map<String, Unguarded> states = new ConcurrentHashMap<>();
    LongAdder calls = new LongAdder();
    LongAdder violations = new LongAdder();
    Delivery delivery =
        subscribe(
            concurrency,
            event -> {
              violations.add(
                  states
                          .computeIfAbsent(
                              concurrency == 1 ? "" : event.key().name(), name -> new Unguarded())
                          .enterAndLeave(event)
                      ? 0
                      : 1);
              calls.increment();
              if (event.attempt() == 1 && event.resource().getSpec().size() % 97 == 0) {
                throw new IOException("failing on purpose");
              }
            });
    delivery.resyncEvery(Duration.ofMillis(20));
    while (calls.sum() < 20_000) {
      write(100, 20);
      Thread.yield();
    }
    delivery.close();
    Waits.join(delivery.queue().idle(any -> true));

    assertThat(violations.sum()).isZero();
    assertThat(states.values().stream().mapToLong(state -> state.calls).sum())
        .isEqualTo(calls.sum());
  }

  @Test
  void concurrencyRunsThatManyObjectsAtOnceAndNoMore() {
    Semaphore leave = new Semaphore(0);
    Delivery delivery = subscribe(3, event -> leave.acquire());
    write(10, 10);
    Waits.eventually(() -> assertThat(leave.getQueueLength()).isEqualTo(3));
    Waits.throughout(Duration.ofMillis(200), () -> assertThat(leave.getQueueLength()).isEqualTo(3));
    leave.release(10);
    Waits.eventually(() -> assertThat(delivery.backlog()).isZero());
  }

  @Test
  void stuckHandlerDelaysNeitherTheCacheNorAnotherHandlerAndShows() {
    Delivery stuck = subscribe(1, event -> new CountDownLatch(1).await());
    Recorder<Widget> other = new Recorder<>();
    subscribe(1, other);
    write(1000, 10);
    awaitCurrent(other);
    Waits.eventually(() -> assertThat(stuck.queue().running()).isNotEmpty());
    assertThat(stuck.backlog()).isEqualTo(10);
    stuck.close();
    stuck.queue().awaitEntry();
    stuck.queue().interrupt(any -> true);
    Waits.join(stuck.queue().idle(any -> true));
  }

  @Test
  void lateJoinerGetsEachObjectOnceAndNoCallStartsAfterClose() {
    write(10, 10);
    AtomicBoolean done = new AtomicBoolean();
    CompletableFuture<Void> writer =
        CompletableFuture.runAsync(
            () -> {
              while (!done.get()) {
                write(1, 10);
              }
            });
    List<Recorder<Widget>> joiners = new ArrayList<>();
    LongAdder lateCalls = new LongAdder();
    for (int i = 0; i < 300; i++) {
      AtomicBoolean closed = new AtomicBoolean();
      Recorder<Widget> joiner = new Recorder<>(false);
      Delivery delivery =
          subscribe(
              1,
              event -> {
                lateCalls.add(closed.get() ? 1 : 0);
                joiner.onEvent(event);
              });
      Waits.join(delivery.caughtUp());
      delivery.close();
      delivery.queue().awaitEntry();
      closed.set(true);
      delivery.filter().close();
      joiners.add(joiner);
    }
    done.set(true);
    writer.join();

    assertThat(lateCalls.sum()).isZero();
    assertThat(joiners).allSatisfy(joiner -> assertThat(joiner.picture()).hasSize(10));
  }

  @ParameterizedTest
  @CsvSource({"blocked, 22m", "failing, 32m"})
  void fiftyThousandEventsPassInASmallHeap(String handler, String heap) throws Exception {
    try (Jvm jvm = new Jvm(Flood.class, heap, List.of(handler, "50000"))) {
      jvm.awaitSuccess();
    }
  }

  @Tag("soak")
  @ParameterizedTest
  @ValueSource(strings = {"blocked", "failing"})
  void aMillionEventsPassIn64Megabytes(String handler) throws Exception {
    try (Jvm jvm = Jvm.optimizing(Flood.class, "64m", List.of(handler, "1000000"))) {
      jvm.awaitSuccess();
    }
  }

  static class Flood {
    public static void main(String[] arguments) {
      ThreadingTest test = new ThreadingTest();
      int events = Integer.parseInt(arguments[1]);
      Recorder<Widget> second = new Recorder<>(false);
      test.subscribe(1, second);
      if (arguments[0].equals("blocked")) {
        Delivery blocked = test.subscribe(1, event -> new CountDownLatch(1).await());
        test.write(events, 1000);
        assertThat(blocked.backlog()).isEqualTo(1000);
      } else {
        IOException failure = new IOException("failing on purpose");
        // One call for every two names, which leaves a core to the writer.
        Semaphore turns = new Semaphore(0);
        Delivery failing =
            test.subscribe(
                1,
                event -> {
                  turns.acquire();
                  throw failure;
                });
        // Each name lives while 500 others are made, so that the handler gets to try many of them.
        Deque<ScannedObject> living = new ArrayDeque<>();
        for (int i = 0; i < events + 500; i++) {
          living.addLast(Wire.scan(Wire.widget("w" + i, i)));
          test.store.put(living.getLast());
          turns.release(i % 100 == 0 ? 50 : 0);
          // On a busy machine the handler would otherwise miss most names.
          if (turns.availablePermits() > 300) {
            Waits.eventually(() -> assertThat(turns.availablePermits()).isLessThan(300));
          }
          if (living.size() > 500) {
            test.store.remove(living.removeFirst());
          }
        }
        assertThat(test.stats.givenUp()).isPositive();
        assertThat(failing.failing()).isLessThanOrEqualTo(10_501);
      }
      test.awaitCurrent(second);
    }
  }
}
