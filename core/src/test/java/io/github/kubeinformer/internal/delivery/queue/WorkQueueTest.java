package io.github.kubeinformer.internal.delivery.queue;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.kubeinformer.internal.support.Threads;
import io.github.kubeinformer.internal.support.VirtualTimer;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Deque;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.junit.jupiter.api.Test;

/** The queue by itself, with keys that mean nothing to it. */
class WorkQueueTest {

  private final VirtualTimer timer = new VirtualTimer();
  private final Deque<Runnable> tasks = new ArrayDeque<>();
  private final List<String> calls = new ArrayList<>();
  private final Set<Integer> foreign = new HashSet<>();
  private Job.Invocation behaviour = () -> {};
  private final WorkQueue<Integer> queue =
      new WorkQueue<>(
          WorkQueue.Limit.of(2),
          new RetryPolicy(RetryPolicy.USUAL, 3),
          key -> !foreign.contains(key),
          this::work,
          new HandlerStats("h", timer),
          new Threads(timer, tasks::add, tasks::add, () -> {}));

  private void work(WorkQueue<Integer>.Turn turn) {
    String call = turn.key() + "#" + turn.begin();
    turn.end(
        turn.run(
            new Job() {
              @Override
              public Optional<Invocation> bind() {
                return Optional.of(
                    () -> {
                      calls.add(call);
                      behaviour.run();
                    });
              }

              @Override
              public String describe() {
                return call;
              }
            }));
  }

  private void drain() {
    queue.resume();
    while (!tasks.isEmpty()) {
      tasks.poll().run();
    }
  }

  @Test
  void whatIsAskedDuringATurnMergesIntoOneMoreThatFollowsIt() {
    behaviour =
        () -> {
          behaviour = () -> {};
          queue.add(1, Priority.CHANGE);
          queue.add(1, Priority.RESYNC);
          drain();
          calls.add("returned");
        };
    queue.add(1, Priority.CHANGE);
    drain();

    assertThat(calls).containsExactly("1#1", "returned", "1#1");
    assertThat(queue.size()).isZero();
  }

  @Test
  void failureIsRetriedUntilTheLastAttemptAndNewerWorkStartsAgain() {
    behaviour =
        () -> {
          throw new IOException("failing on purpose");
        };
    queue.add(1, Priority.CHANGE);
    drain();
    queue.add(1, Priority.CHANGE);
    drain();
    assertThat(queue.failingKeys()).containsExactly(1);

    queue.supersede(1);
    drain();
    timer.advance(Duration.ofHours(1), this::drain);

    assertThat(calls).containsExactly("1#1", "1#1", "1#2", "1#3");
    assertThat(List.of(queue.size(), queue.failing())).containsOnly(0);
  }

  @Test
  void keyThatIsNotOursIsDroppedAndHoldsUpNoOther() {
    foreign.add(1);
    queue.add(1, Priority.CHANGE);
    queue.add(2, Priority.RESYNC);
    drain();

    assertThat(calls).containsExactly("2#1");
    assertThat(queue.size()).isZero();
  }
}
