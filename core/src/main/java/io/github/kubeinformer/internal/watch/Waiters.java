package io.github.kubeinformer.internal.watch;

import io.github.kubeinformer.internal.support.Stages;
import io.github.kubeinformer.internal.watch.protocol.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;

/**
 * The callers who wait until one watch has reached some number: a resource version, or the count of
 * its lists or of its attempts to catch up. Thread-safe. No future completes under its lock.
 */
public final class Waiters {
  private record Waiter(CompletableFuture<Void> done, Predicate<Problem> terminal) {}

  // Guarded by this.
  private final NavigableMap<Long, List<Waiter>> waiting = new TreeMap<>();
  private long reached;

  Waiters(long reached) {
    this.reached = reached;
  }

  public synchronized boolean hasReached(long number) {
    return number <= reached;
  }

  /** Completes the future once the number is reached. Cancel it to stop waiting. */
  public void await(long number, CompletableFuture<Void> done) {
    await(number, done, problem -> false);
  }

  /** Also fails the future if the watch meets a problem that {@code terminal} accepts. */
  void await(long number, CompletableFuture<Void> done, Predicate<Problem> terminal) {
    if (add(number, new Waiter(done, terminal))) {
      Stages.onDone(done, failure -> forget(number));
    } else {
      done.complete(null);
    }
  }

  synchronized boolean isAwaited(long number) {
    return waiting.containsKey(number);
  }

  /** The number may be lower than before. */
  void resetTo(long number) {
    advance(number, true).forEach(waiter -> waiter.done().complete(null));
  }

  void reached(long number) {
    advance(number, false).forEach(waiter -> waiter.done().complete(null));
  }

  void failed(Problem problem) {
    all().stream()
        .filter(waiter -> waiter.terminal().test(problem))
        .forEach(
            waiter ->
                waiter.done().completeExceptionally(new IllegalStateException(problem.toString())));
  }

  private synchronized boolean add(long number, Waiter waiter) {
    return number > reached
        && waiting.computeIfAbsent(number, none -> new ArrayList<>(1)).add(waiter);
  }

  private synchronized List<Waiter> advance(long number, boolean mayGoBack) {
    reached = mayGoBack ? number : Math.max(reached, number);
    List<Waiter> due = new ArrayList<>(0);
    while (!waiting.isEmpty() && waiting.firstKey() <= reached) {
      due.addAll(waiting.pollFirstEntry().getValue());
    }
    return due;
  }

  private synchronized List<Waiter> all() {
    return waiting.values().stream().flatMap(List::stream).toList();
  }

  private synchronized void forget(long number) {
    waiting.computeIfPresent(
        number,
        (same, waiters) ->
            waiters.removeIf(waiter -> waiter.done().isDone()) && waiters.isEmpty()
                ? null
                : waiters);
  }
}
