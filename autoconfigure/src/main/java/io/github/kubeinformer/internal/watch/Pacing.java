package io.github.kubeinformer.internal.watch;

import io.github.kubeinformer.internal.concurrent.Timer;
import java.time.Duration;
import java.util.OptionalLong;
import org.springframework.util.backoff.BackOffExecution;
import org.springframework.util.backoff.ExponentialBackOff;

/** How long one watch waits between tries, and how patient it is. Confined to the strand. */
final class Pacing {

  /** Finding silence takes 23 s, so this much back-off still catches up within 40 s. */
  private static final Duration LONGEST_BACK_OFF = Duration.ofSeconds(15);

  private static final Duration SPELL_OF_HEALTH = Duration.ofMinutes(1);
  private static final Duration SHORTEST_ROUND = Duration.ofSeconds(2);
  private static final Duration LIST_PATIENCE = Duration.ofSeconds(20);
  private static final Duration ANSWER_PATIENCE = Duration.ofSeconds(5);

  private final Timer timer;
  private final ExponentialBackOff policy = new ExponentialBackOff(500, 2);
  private BackOffExecution backOff;
  private OptionalLong healthySince = OptionalLong.empty();
  private int patienceFactor = 1;

  Pacing(Timer timer) {
    this.timer = timer;
    policy.setJitter(200);
    policy.setMaxInterval(LONGEST_BACK_OFF.toMillis());
    backOff = policy.start();
  }

  void healthy() {
    patienceFactor = 1;
    if (healthySince.isEmpty()) {
      healthySince = OptionalLong.of(timer.nanos());
    }
  }

  Duration afterFailure(Failure failure) {
    if (healthySince.isPresent()
        && timer.since(healthySince.getAsLong()).compareTo(SPELL_OF_HEALTH) >= 0) {
      backOff = policy.start();
    }
    healthySince = OptionalLong.empty();
    Duration asked =
        Timer.between(failure.retryAfter(), failure.retryAfter().multipliedBy(5).dividedBy(4));
    return longer(Duration.ofMillis(backOff.nextBackOff()), asked);
  }

  /** The wait after a watch that worked. A break hits all watches at once, so it is spread out. */
  Duration afterWatch(Duration lasted, boolean broken) {
    Duration spread = broken ? Timer.between(Duration.ZERO, Duration.ofMillis(500)) : Duration.ZERO;
    return longer(SHORTEST_ROUND.minus(lasted), spread);
  }

  /** The wait before a second look at a resource that seems to be gone. */
  static Duration beforeConfirmingAbsence(boolean cacheAtStake) {
    return Duration.ofSeconds(cacheAtStake ? 5 : 1);
  }

  static Duration whileAbsent() {
    return Timer.between(Duration.ofSeconds(5), Duration.ofSeconds(10));
  }

  /** A request timed out. The server may be slow rather than gone, so the next gets longer. */
  void timedOut() {
    patienceFactor = Math.min(4, patienceFactor * 2);
  }

  Duration listPatience() {
    return LIST_PATIENCE.multipliedBy(patienceFactor);
  }

  Duration answerPatience() {
    return ANSWER_PATIENCE.multipliedBy(patienceFactor);
  }

  private static Duration longer(Duration a, Duration b) {
    return a.compareTo(b) >= 0 ? a : b;
  }
}
