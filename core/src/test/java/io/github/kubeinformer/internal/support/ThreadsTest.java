package io.github.kubeinformer.internal.support;

import static io.github.kubeinformer.testing.Waits.eventually;
import static io.github.kubeinformer.testing.Waits.throughout;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.kubeinformer.internal.delivery.queue.HandlerStats;
import io.github.kubeinformer.internal.delivery.queue.Outcome;
import io.github.kubeinformer.internal.delivery.queue.Priority;
import io.github.kubeinformer.internal.delivery.queue.RetryPolicy;
import io.github.kubeinformer.internal.delivery.queue.WorkQueue;
import io.github.kubeinformer.testing.Logs;
import io.github.kubeinformer.testing.Waits;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;

/** The real pools, when threads are short or blocked. */
class ThreadsTest {

  private final AtomicBoolean exhausted = new AtomicBoolean();
  private final AtomicInteger refused = new AtomicInteger();
  private final Threads threads = Threads.create(null, this::thread, false);

  /** It refuses here, since later JDKs' pools do not call a thread's own {@code start}. */
  private Thread thread(Runnable task) {
    if (exhausted.get()) {
      refused.incrementAndGet();
      throw new OutOfMemoryError("unable to create native thread");
    }
    return new Thread(task);
  }

  @AfterEach
  void close() {
    threads.closer().run();
  }

  @Test
  void strandLosesNoTaskAndKeepsItsOrderWhileNoThreadCanStart() {
    List<Integer> done = new CopyOnWriteArrayList<>();
    Strand strand = new Strand(threads.engine(), threads.timer(), () -> {});
    exhausted.set(true);

    try (Logs logs = new Logs()) {
      IntStream.range(0, 100).forEach(i -> strand.execute(() -> done.add(i)));
      eventually(() -> assertThat(refused).hasValueGreaterThan(2));
      assertThat(strand.isStarvedFor(Duration.ofMillis(50))).isTrue();
      exhausted.set(false);

      eventually(() -> assertThat(done).isEqualTo(IntStream.range(0, 100).boxed().toList()));
      assertThat(logs.with("Cannot start a thread")).hasSize(1);
    }
  }

  @Test
  void queueLosesNoKeyAndOverlapsNoCallsWhileNoThreadCanStart() {
    Semaphore leave = new Semaphore(0);
    List<String> calls = new CopyOnWriteArrayList<>();
    WorkQueue<String> queue =
        new WorkQueue<>(
            WorkQueue.Limit.of(1),
            new RetryPolicy(RetryPolicy.USUAL, 0),
            key -> true,
            turn -> {
              calls.add(turn.key());
              leave.acquireUninterruptibly();
              turn.end(Outcome.SUCCEEDED);
            },
            new HandlerStats("h", threads.timer()),
            threads);
    queue.resume();
    exhausted.set(true);

    Stream.of("a", "b", "c").forEach(key -> queue.add(key, Priority.CHANGE));
    eventually(() -> assertThat(refused).hasValueGreaterThan(2));
    exhausted.set(false);

    eventually(() -> assertThat(calls).containsExactly("a"));
    throughout(Duration.ofMillis(300), () -> assertThat(calls).containsExactly("a"));
    leave.release(3);
    eventually(() -> assertThat(calls).containsExactly("a", "b", "c"));
  }

  @Test
  void blockedTasksHoldUpNoOther() {
    Semaphore leave = new Semaphore(0);
    IntStream.range(0, 12).forEach(i -> threads.engine().execute(leave::acquireUninterruptibly));

    Waits.join(CompletableFuture.runAsync(() -> {}, threads.engine()));

    leave.release(12);
  }

  @Test
  void handlerThreadsThatBlockBeforeTheirCallSoonMakeRoomForOthers() {
    VirtualTimer time = new VirtualTimer();
    AsyncSemaphore warmUps = new Threads(time, Runnable::run, Runnable::run, () -> {}).warmUps();
    int blocked = Math.max(4, Runtime.getRuntime().availableProcessors());
    AtomicInteger granted = new AtomicInteger();
    IntStream.rangeClosed(0, blocked)
        .forEach(i -> warmUps.request(permit -> granted.incrementAndGet()));
    assertThat(granted).hasValue(blocked);

    time.advance(Duration.ofSeconds(1), () -> {});

    assertThat(granted).hasValue(blocked + 1);
  }
}
