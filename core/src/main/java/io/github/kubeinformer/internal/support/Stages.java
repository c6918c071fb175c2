package io.github.kubeinformer.internal.support;

import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionException;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Chains and combines futures whose values do not matter. */
public final class Stages {

  private Stages() {}

  /** Runs the action when the source is done, with its failure or null. */
  @SuppressWarnings("FutureReturnValueIgnored") // The action's own failure is reported.
  public static void onDone(CompletionStage<?> source, Consumer<@Nullable Throwable> action) {
    source.whenComplete(
        (value, failure) -> Threads.runReporting(() -> action.accept(unwrap(failure))));
  }

  /** Completes the target normally, or with the failure if there is one. */
  public static void settle(CompletableFuture<Void> target, @Nullable Throwable failure) {
    if (failure == null) {
      target.complete(null);
    } else {
      target.completeExceptionally(failure);
    }
  }

  /** Fails the target unless it is done, and only then pays for the exception's stack trace. */
  public static void failIfOpen(CompletableFuture<Void> target, Supplier<Throwable> failure) {
    if (!target.isDone()) {
      target.completeExceptionally(failure.get());
    }
  }

  /**
   * Makes a call that returns a future, and turns an exception that it throws into a failed future.
   */
  public static <R> CompletableFuture<R> of(Supplier<? extends CompletableFuture<R>> call) {
    return CompletableFuture.completedFuture(null).thenCompose(none -> call.get());
  }

  public static CompletableFuture<Void> all(Stream<? extends CompletableFuture<?>> futures) {
    return CompletableFuture.allOf(futures.toArray(CompletableFuture<?>[]::new));
  }

  private static @Nullable Throwable unwrap(@Nullable Throwable failure) {
    return failure instanceof CompletionException && failure.getCause() != null
        ? failure.getCause()
        : failure;
  }
}
