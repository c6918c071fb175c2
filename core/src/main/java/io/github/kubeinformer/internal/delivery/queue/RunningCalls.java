package io.github.kubeinformer.internal.delivery.queue;

import io.github.kubeinformer.internal.support.Stages;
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

  /** Completes under a queue's lock, so dependents only hand work over. */
  public CompletableFuture<Void> idle() {
    return idle(any -> true);
  }

  public CompletableFuture<Void> idle(Predicate<K> keys) {
    return Stages.all(queues.stream().map(queue -> queue.idle(keys)));
  }

  public void interrupt() {
    interrupt(any -> true);
  }

  public void interrupt(Predicate<K> keys) {
    queues.forEach(queue -> queue.interrupt(keys));
  }
}
