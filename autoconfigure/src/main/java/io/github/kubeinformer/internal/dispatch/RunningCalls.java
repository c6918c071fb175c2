package io.github.kubeinformer.internal.dispatch;

import io.github.kubeinformer.internal.concurrent.Stages;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;

/** Some queues, for as long as each may have a call running. Thread-safe. */
public final class RunningCalls {
  private final Set<WorkQueue<?>> queues = ConcurrentHashMap.newKeySet();

  private volatile boolean closed;

  public void track(WorkQueue<?> queue) {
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
    return Stages.all(queues.stream().map(WorkQueue::idle));
  }

  public void interrupt() {
    queues.forEach(WorkQueue::interrupt);
  }
}
