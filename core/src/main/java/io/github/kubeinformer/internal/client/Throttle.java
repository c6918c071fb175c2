package io.github.kubeinformer.internal.client;

import io.github.kubeinformer.internal.support.Timer;
import java.time.Duration;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.atomic.AtomicLong;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * Holds back all blocking requests to one server for as long as that server has asked with {@code
 * Retry-After}. Thread-safe.
 */
final class Throttle {

  /** What a 429 without the header is taken to ask for. */
  private static final Duration USUAL = Duration.ofSeconds(1);

  /**
   * How flow control and a server that is shutting down begin their answers, if these are JSON at
   * all. Any other message comes from a webhook or is about one resource, and others are served.
   */
  private static final Pattern OF_THE_SERVER =
      Pattern.compile("(?is)|too many requests.*|the apiserver.*");

  private final Timer timer;
  private final AtomicLong until;

  Throttle(Timer timer) {
    this.timer = timer;
    this.until = new AtomicLong(timer.nanos());
  }

  /** Returns whether the answer asks for a pause of all requests. */
  boolean note(int code, @Nullable String retryAfter, byte[] body) {
    if ((code != 429 && code != 503)
        || !OF_THE_SERVER.matcher(JsonReply.parse(body).path("message").asString("")).matches()) {
      return false;
    }
    Duration asked = Failure.refused(code, retryAfter, body).retryAfter();
    Duration pause = asked.isZero() && code == 429 ? USUAL : asked;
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
