package io.github.kubeinformer.internal.derived;

import io.github.kubeinformer.internal.informer.tracking.Gap;
import io.github.kubeinformer.internal.support.Stages;
import io.github.kubeinformer.internal.support.Strand;
import io.github.kubeinformer.internal.support.Timer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeoutException;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The stage of one wait, with its timeout and the strand on which the user's code is called.
 * Thread-safe.
 *
 * @param <R> the result
 */
final class Waiter<R> {
  /** A longer time would overflow a count of nanoseconds. */
  private static final Duration LONGEST = Duration.ofDays(36_500);

  private final CompletableFuture<R> stage = new CompletableFuture<>();
  private final Callbacks callbacks;
  private final Strand strand;

  /** Guarded by this. Null once the wait has ended. */
  private @Nullable List<Runnable> cleanUps = new ArrayList<>(3);

  Waiter(Callbacks callbacks) {
    this.callbacks = callbacks;
    this.strand = callbacks.newStrand();
    Stages.onDone(stage, failure -> cleanUp());
    Runnable abort =
        () ->
            callbacks.execute(
                () -> fail(new IllegalStateException("The application is shutting down.")));
    if (callbacks.untilShutdown(abort)) {
      whenEnded(() -> callbacks.forget(abort));
    } else {
      fail(new IllegalStateException("The application is shutting down."));
    }
  }

  /**
   * Starts the timeout, and returns the stage. Call this after the first step has been handed over,
   * since a timeout of zero still lets that step finish.
   *
   * @param shortcoming says what has not happened, as the beginning of a sentence
   * @param gap says why the caches may be the reason
   */
  CompletionStage<R> limit(
      Duration timeout, Timer clock, Supplier<String> shortcoming, Supplier<Optional<Gap>> gap) {
    Runnable timeOut =
        () ->
            fail(
                new TimeoutException(
                    "%s after %s. %s"
                        .formatted(
                            shortcoming.get(),
                            timeout,
                            gap.get()
                                .map(it -> "The cache was stale or incomplete: " + it.why() + ".")
                                .orElse("The cache was following the server."))));
    if (timeout.compareTo(Duration.ZERO) <= 0) {
      step(timeOut);
    } else {
      Duration delay = timeout.compareTo(LONGEST) < 0 ? timeout : LONGEST;
      // The strand is passed over, since the user's code may be blocking it.
      whenEnded(clock.after(delay, callbacks, timeOut)::cancel);
    }
    return stage;
  }

  /** Runs a task after the earlier ones, unless the wait has ended. A throw fails the stage. */
  void step(Runnable task) {
    strand.execute(
        () -> {
          try {
            if (!stage.isDone()) {
              task.run();
            }
          } catch (Throwable thrown) {
            fail(thrown);
          }
        });
  }

  /** The clean-up comes first, since the stage's dependents may block. */
  void complete(R result) {
    cleanUp();
    stage.complete(result);
  }

  void fail(Throwable why) {
    cleanUp();
    stage.completeExceptionally(why);
  }

  void whenEnded(Runnable cleanUp) {
    if (!keep(cleanUp)) {
      cleanUp.run();
    }
  }

  private synchronized boolean keep(Runnable cleanUp) {
    return cleanUps != null && cleanUps.add(cleanUp);
  }

  private void cleanUp() {
    takeCleanUps().forEach(Runnable::run);
  }

  private synchronized List<Runnable> takeCleanUps() {
    List<Runnable> all = Objects.requireNonNullElse(cleanUps, List.of());
    cleanUps = null;
    return all;
  }
}
