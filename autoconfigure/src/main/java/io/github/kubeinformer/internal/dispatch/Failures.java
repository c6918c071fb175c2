package io.github.kubeinformer.internal.dispatch;

import io.github.kubeinformer.internal.concurrent.Timer;
import io.github.kubeinformer.internal.text.LogBudget;
import java.time.Duration;
import java.util.concurrent.atomic.AtomicLong;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.util.backoff.BackOffExecution;
import org.springframework.util.backoff.ExponentialBackOff;

/** One handler's failures: how it backs off, and what reaches the log. Thread-safe. */
public final class Failures {

  private static final Logger log = LoggerFactory.getLogger(Failures.class);
  private static final ExponentialBackOff POLICY = new ExponentialBackOff(100, 2);

  static {
    POLICY.setJitter(25);
    POLICY.setMaxInterval(Duration.ofMinutes(5).toMillis());
  }

  private final String handler;
  private final LogBudget warnings;
  private final LogBudget errors;
  private final AtomicLong givenUp = new AtomicLong();

  /** The description is as it begins a sentence, such as "Handler 'a.b' of informer 'c'". */
  public Failures(String handler, Timer timer) {
    this.handler = handler;
    this.warnings = new LogBudget(timer, 3);
    this.errors = new LogBudget(timer, 10);
  }

  static BackOffExecution backOff() {
    return POLICY.start();
  }

  public long givenUp() {
    return givenUp.get();
  }

  String handler() {
    return handler;
  }

  void threw(String event, Throwable thrown) {
    warnings.spend(more -> log.warn("{} failed on {}.{}", handler, event, more, thrown));
  }

  void gaveUp(String event, String why) {
    givenUp.incrementAndGet();
    errors.spend(more -> log.error("{} gave up on {} {}.{}", handler, event, why, more));
  }
}
