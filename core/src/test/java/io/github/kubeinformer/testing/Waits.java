package io.github.kubeinformer.testing;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatCode;
import static org.awaitility.Awaitility.await;

import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerProblem;
import io.github.kubeinformer.InformerState;
import java.time.Duration;
import java.util.Collections;
import java.util.List;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeUnit;
import org.awaitility.core.ConditionFactory;
import org.awaitility.core.ThrowingRunnable;
import org.junit.jupiter.api.extension.AfterEachCallback;
import org.junit.jupiter.api.extension.BeforeEachCallback;
import org.junit.jupiter.api.extension.ExtensionContext;

/** Waiting for conditions. A wait fails after 30 seconds, unless its test is {@link Patient}. */
public final class Waits {

  /** The property is in seconds. */
  private static final Duration LIMIT = Duration.ofSeconds(Long.getLong("waits.limit", 30));

  private static final Duration FIRST_POLL = Duration.ofMillis(10);
  private static final Duration LONGEST_POLL = Duration.ofMillis(250);

  private static final ThreadLocal<Duration> limit = ThreadLocal.withInitial(() -> LIMIT);

  private Waits() {}

  static final class Patience implements BeforeEachCallback, AfterEachCallback {
    @Override
    public void beforeEach(ExtensionContext test) {
      limit.set(LIMIT.multipliedBy(4));
    }

    @Override
    public void afterEach(ExtensionContext test) {
      limit.remove();
    }
  }

  public static ConditionFactory within(Duration longest) {
    return await()
        .atMost(longest)
        .pollInSameThread()
        .pollDelay(Duration.ZERO)
        // Looking takes time too, which a busy machine is short of.
        .pollInterval(
            (count, last) -> Collections.min(List.of(FIRST_POLL.multipliedBy(count), LONGEST_POLL)))
        .dontCatchUncaughtExceptions();
  }

  public static void eventually(ThrowingRunnable assertion) {
    within(limit.get()).untilAsserted(assertion);
  }

  /**
   * Checks that something stays true, where no event could show that it is safe to stop looking.
   */
  public static void throughout(Duration period, ThrowingRunnable assertion) {
    long end = System.nanoTime() + period.toNanos();
    within(period.plus(limit.get()))
        .until(
            () -> {
              assertThatCode(assertion::run).doesNotThrowAnyException();
              return System.nanoTime() - end >= 0;
            });
  }

  public static <R> R join(CompletionStage<R> stage) {
    return stage.toCompletableFuture().orTimeout(limit.get().toSeconds(), TimeUnit.SECONDS).join();
  }

  public static void awaitState(Informer<?> informer, InformerState state) {
    eventually(
        () -> assertThat(informer.status().state()).as("%s", informer.status()).isEqualTo(state));
  }

  public static InformerProblem awaitProblem(Informer<?> informer, String text) {
    return within(limit.get())
        .until(
            () -> informer.status().problem(),
            found -> found.filter(problem -> problem.message().contains(text)).isPresent())
        .orElseThrow();
  }
}
