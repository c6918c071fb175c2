package io.github.kubeinformer.internal.runtime;

import io.github.kubeinformer.internal.concurrent.Stages;
import io.github.kubeinformer.internal.dispatch.Delivery;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;

/** Every delivery that may have a call running, closed ones included. Thread-safe. */
final class RunningCalls {

  /** The value tells whether it is leader-only. */
  private final Map<Delivery, Boolean> deliveries = new ConcurrentHashMap<>();

  void add(Delivery delivery, boolean leaderOnly) {
    deliveries.put(delivery, leaderOnly);
  }

  void removeWhenIdle(Delivery closed, Runnable then) {
    Stages.onDone(
        closed.idle(),
        failure -> {
          deliveries.remove(closed);
          then.run();
        });
  }

  /** Completes under a delivery's lock, so dependents must not take the engine's. */
  CompletableFuture<Void> idle(boolean onlyLeaderOnly) {
    return Stages.all(select(onlyLeaderOnly).map(Delivery::idle));
  }

  void interrupt(boolean onlyLeaderOnly) {
    select(onlyLeaderOnly).forEach(Delivery::interrupt);
  }

  private Stream<Delivery> select(boolean onlyLeaderOnly) {
    return deliveries.entrySet().stream()
        .filter(entry -> entry.getValue() || !onlyLeaderOnly)
        .map(Map.Entry::getKey);
  }
}
