package io.github.kubeinformer.internal.delivery.queue;

import io.github.kubeinformer.internal.support.Deadline;
import io.github.kubeinformer.internal.support.Stages;
import io.github.kubeinformer.internal.support.Timer;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;

/**
 * Some queues, for as long as each may have a call running. Thread-safe.
 *
 * @param <K> their key
 */
public final class RunningCalls<K> {
  private final Set<WorkQueue<K>> queues = ConcurrentHashMap.newKeySet();

  private volatile boolean closed;

  public void track(WorkQueue<K> queue) {
    queues.add(queue);
    if (closed) {
      queue.close();
    }
    Stages.onDone(queue.terminated(), failure -> queues.remove(queue));
  }

  /** Closes each queue, those that are tracked later too. Running calls go on. */
  public void close() {
    closed = true;
    queues.forEach(WorkQueue::close);
  }

  /** Tracks a queue that follows the closed ones here, whose running calls count against it. */
  public void trackSuccessor(WorkQueue<K> queue) {
    queues.forEach(queue::succeed);
    track(queue);
  }

  public List<WorkQueue.Running<K>> list() {
    return queues.stream().flatMap(queue -> queue.running().stream()).toList();
  }

  /**
   * Completes when the calls for these keys have returned, or have outlasted the deadline's
   * interrupt and its grace. That happens under a queue's lock, so dependents only hand work over.
   */
  public CompletableFuture<Void> drain(Predicate<K> keys, Deadline deadline) {
    CompletableFuture<Void> idle = Stages.all(queues.stream().map(queue -> queue.idle(keys)));
    if (!idle.isDone()) {
      Duration left = deadline.left();
      Timer timer = deadline.timer();
      List<Timer.Alarm> alarms =
          List.of(
              timer.after(left, () -> interrupt(keys)),
              timer.after(
                  left.plus(deadline.grace()), () -> queues.forEach(queue -> queue.abandon(keys))));
      Stages.onDone(idle, failure -> alarms.forEach(Timer.Alarm::cancel));
    }
    return idle;
  }

  public void interrupt() {
    interrupt(any -> true);
  }

  private void interrupt(Predicate<K> keys) {
    queues.forEach(queue -> queue.interrupt(keys));
  }
}
