package io.github.kubeinformer.internal.client;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.client.http.HttpResponse;
import io.github.kubeinformer.internal.support.Timer;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;

/**
 * Holds back all blocking requests to one server for as long as that server has asked with {@code
 * Retry-After}. Thread-safe.
 */
final class Throttle {

  /** What a 429 without the header is taken to ask for. */
  private static final Duration USUAL = Duration.ofSeconds(1);

  private final Timer timer;
  private final AtomicLong until;

  Throttle(Timer timer) {
    this.timer = timer;
    this.until = new AtomicLong(timer.nanos());
  }

  /** Returns whether the answer asks for a pause. */
  boolean note(HttpResponse<byte[]> answer) {
    if (answer.code() != 429 && answer.code() != 503) {
      return false;
    }
    Duration asked =
        Failure.refused(
                answer.code(),
                ApiServer.header(answer, "Retry-After"),
                requireNonNullElse(answer.body(), new byte[0]))
            .retryAfter();
    Duration pause = asked.isZero() && answer.code() == 429 ? USUAL : asked;
    until.accumulateAndGet(
        timer.nanos() + pause.toNanos(), (one, other) -> one - other > 0 ? one : other);
    return !pause.isZero();
  }

  /** Returns what is left of the pause, which may be zero or less. */
  Duration left() {
    return Duration.ofNanos(until.get() - timer.nanos());
  }

  /**
   * Waits until the pause is over. Returns false at once if that would be after the deadline, which
   * is in the timer's nanoseconds.
   */
  boolean await(long deadline) throws InterruptedException {
    for (long end = until.get(); end - timer.nanos() > 0; end = until.get()) {
      if (end - deadline > 0) {
        return false;
      }
      TimeUnit.NANOSECONDS.sleep(end - timer.nanos());
    }
    return true;
  }
}
