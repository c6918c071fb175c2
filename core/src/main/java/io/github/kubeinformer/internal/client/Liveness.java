package io.github.kubeinformer.internal.client;

import io.github.kubeinformer.internal.support.Stages;
import io.github.kubeinformer.internal.support.Timer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Executor;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Tells a server that keeps a request waiting from one that cannot be reached. It asks for {@code
 * /livez}, which API Priority and Fairness never queues, and shares the answer among all callers.
 * Thread-safe.
 */
final class Liveness {
  private static final Duration PATIENCE = Duration.ofSeconds(2);
  private static final Duration VALID_FOR = Duration.ofSeconds(4);
  private static final int SWEEP_REQUESTS = 8;

  private final Timer timer;
  private final Function<Duration, CompletableFuture<?>> ask;

  // Guarded by this.
  private @Nullable CompletableFuture<Boolean> latest;
  private long askedAt;

  /** {@code ask} sends the request with a timeout. */
  Liveness(Timer timer, Function<Duration, CompletableFuture<?>> ask) {
    this.timer = timer;
    this.ask = ask;
  }

  /**
   * Completes within two seconds. Without an answer, the idle connections in the client's pool have
   * probably gone silent too, and each would cost a real request its whole timeout. So throwaway
   * requests then use them up side by side, on the executor.
   */
  CompletableFuture<Boolean> check(Executor sweeper) {
    CompletableFuture<Boolean> answered = new CompletableFuture<>();
    synchronized (this) {
      if (latest != null && timer.since(askedAt).compareTo(VALID_FOR) < 0) {
        return latest;
      }
      latest = answered;
      askedAt = timer.nanos();
    }
    Timer.Alarm alarm =
        timer.after(
            PATIENCE,
            () -> {
              if (!answered.isDone()) {
                sweeper.execute(this::sweep);
                answered.complete(false);
              }
            });
    Stages.onDone(
        Stages.of(() -> ask.apply(VALID_FOR)),
        failure -> {
          alarm.cancel();
          answered.complete(failure == null);
        });
    return answered;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The answers do not matter.
  private void sweep() {
    for (int i = 0; i < SWEEP_REQUESTS; i++) {
      Stages.of(() -> ask.apply(VALID_FOR));
    }
  }
}
