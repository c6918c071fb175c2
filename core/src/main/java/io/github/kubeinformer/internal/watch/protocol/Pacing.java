package io.github.kubeinformer.internal.watch.protocol;

import io.github.kubeinformer.internal.client.Failure;
import io.github.kubeinformer.internal.support.BackOff;
import io.github.kubeinformer.internal.support.Timer;
import java.time.Duration;
import java.util.OptionalLong;

/**
 * How long one watch waits between tries, and how long its timeouts are.
 *
 * @param failures how many requests have failed since the watch was last healthy for a minute
 * @param patience the factor on each deadline, which grows while requests time out
 */
public record Pacing(int failures, OptionalLong healthySince, int patience, Outage outage) {
  public static final Pacing NEW = new Pacing(0, OptionalLong.empty(), 1, Outage.NONE);

  /**
   * A silent connection is noticed within 23 s, so with this back-off a watch still catches up
   * within 40 s.
   */
  private static final BackOff BACK_OFF =
      new BackOff(Duration.ofMillis(500), Duration.ofSeconds(15), 0.4);

  private static final Duration SPELL_OF_HEALTH = Duration.ofMinutes(1);
  private static final Duration SHORTEST_ROUND = Duration.ofSeconds(2);
  private static final int MOST_PATIENCE = 4;

  /**
   * The back-off that an outage built up is dropped when the server answers again, if only with an
   * error. That is done only once until the watch has been healthy for a minute, or a flapping
   * server would get no rest.
   */
  enum Outage {
    NONE,
    ONGOING,
    FORGIVEN
  }

  public Duration listPatience() {
    return Duration.ofSeconds(20L * patience);
  }

  public Duration answerPatience() {
    return Duration.ofSeconds(5L * patience);
  }

  Pacing healthy(long now) {
    return new Pacing(failures, OptionalLong.of(healthySince.orElse(now)), 1, outage);
  }

  public Pacing failed(Failure failure, long now) {
    Pacing before = now - healthySince.orElse(now) >= SPELL_OF_HEALTH.toNanos() ? NEW : this;
    boolean answersAgain =
        before.outage == Outage.ONGOING
            && failure.kind() == Failure.Kind.REFUSED
            && !failure.isOutage()
            && (healthySince.isEmpty() || failure.code() == 410);
    Outage next =
        before.outage == Outage.NONE && failure.isOutage() ? Outage.ONGOING : before.outage;

    return new Pacing(
        answersAgain ? 1 : before.failures + 1,
        OptionalLong.empty(),
        patience,
        answersAgain ? Outage.FORGIVEN : next);
  }

  /**
   * A request that timed out may have met a slow server or a queue, so the next request gets a
   * longer timeout.
   */
  Pacing morePatient() {
    return new Pacing(failures, healthySince, Math.min(MOST_PATIENCE, patience * 2), outage);
  }

  /** Returns the wait after the failure that was last noted. */
  public Duration delay(Failure failure) {
    Duration asked = failure.retryAfter();
    return longer(
        BACK_OFF.after(failures), Timer.between(asked, asked.multipliedBy(5).dividedBy(4)));
  }

  /**
   * Returns the wait after a watch that worked. A broken connection hits all watches at once, so
   * their retries are spread out.
   */
  static Duration afterWatch(Duration lasted, boolean broken) {
    Duration spread = broken ? Timer.between(Duration.ZERO, Duration.ofMillis(500)) : Duration.ZERO;
    return longer(SHORTEST_ROUND.minus(lasted), spread);
  }

  private static Duration longer(Duration a, Duration b) {
    return a.compareTo(b) >= 0 ? a : b;
  }
}
