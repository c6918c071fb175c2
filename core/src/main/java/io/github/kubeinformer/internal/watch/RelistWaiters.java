package io.github.kubeinformer.internal.watch;

import io.github.kubeinformer.internal.watch.protocol.Problem;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Stream;

/**
 * The callers who wait for a new list. A caller is answered only by a list that began after it
 * asked. Confined to the strand.
 */
final class RelistWaiters {
  private record Waiter(CompletableFuture<Void> done, Predicate<Problem> terminal) {}

  private final List<Waiter> wanted = new ArrayList<>(0);
  private final List<Waiter> begun = new ArrayList<>(0);

  void want(CompletableFuture<Void> done, Predicate<Problem> terminal) {
    wanted.add(new Waiter(done, terminal));
  }

  void listBegan() {
    begun.addAll(wanted);
    wanted.clear();
    begun.removeIf(waiter -> waiter.done().isDone());
  }

  void listApplied() {
    begun.forEach(waiter -> waiter.done().complete(null));
    begun.clear();
  }

  void failed(Problem problem) {
    Stream.concat(wanted.stream(), begun.stream())
        .filter(waiter -> waiter.terminal().test(problem))
        .forEach(
            waiter ->
                waiter.done().completeExceptionally(new IllegalStateException(problem.toString())));
  }
}
