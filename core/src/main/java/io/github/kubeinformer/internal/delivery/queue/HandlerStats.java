package io.github.kubeinformer.internal.delivery.queue;

import io.github.kubeinformer.internal.support.LogBudget;
import io.github.kubeinformer.internal.support.Text;
import io.github.kubeinformer.internal.support.Timer;
import java.util.Collection;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.concurrent.atomic.AtomicLong;
import java.util.concurrent.atomic.DoubleAdder;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/** One handler's record over all its terms: its counts, and what reaches the log. Thread-safe. */
public final class HandlerStats {

  private static final Logger log = LoggerFactory.getLogger(HandlerStats.class);

  private static final int MOST_NAMED = 1000;

  private final String handler;
  private final Timer timer;
  private final LogBudget warnings;
  private final LogBudget errors;
  private final LogBudget terminalFailures;
  private final LogBudget kindsOfFailure;
  private final AtomicLong failed = new AtomicLong();
  private final AtomicLong givenUp = new AtomicLong();
  private final AtomicLong merged = new AtomicLong();
  private final AtomicLong slowed = new AtomicLong();
  private final AtomicLong overflows = new AtomicLong();
  private final LogBudget overloads;
  private final LogBudget holds;
  private final AtomicLong waits = new AtomicLong();
  private final DoubleAdder waitedNanos = new DoubleAdder();

  /** The description is as it begins a sentence, such as "Handler 'a.b' of informer 'c'". */
  public HandlerStats(String handler, Timer timer) {
    this.handler = handler;
    this.timer = timer;
    this.warnings = new LogBudget(timer, 3);
    this.overloads = new LogBudget(timer, 1);
    this.errors = new LogBudget(timer, 10);
    this.terminalFailures = new LogBudget(timer, 100);
    this.kindsOfFailure = new LogBudget(timer, 10);
    this.holds = new LogBudget(timer, 10);
  }

  public long failed() {
    return failed.get();
  }

  public long givenUp() {
    return givenUp.get();
  }

  public long merged() {
    return merged.get();
  }

  public long slowed() {
    return slowed.get();
  }

  public long overflows() {
    return overflows.get();
  }

  public long waits() {
    return waits.get();
  }

  public double waitedNanos() {
    return waitedNanos.sum();
  }

  /** Lets the next failures be logged, however many came before. */
  public void renewLog() {
    warnings.renew();
    errors.renew();
    terminalFailures.renew();
    kindsOfFailure.renew();
    overloads.renew();
    holds.renew();
  }

  public String handler() {
    return handler;
  }

  long nanos() {
    return timer.nanos();
  }

  /** An event that has stood in line since this reading of {@link #nanos} has its turn. */
  void waitedSince(long nanos) {
    waitedNanos.add((double) (timer.nanos() - nanos));
    waits.incrementAndGet();
  }

  public void noteMerge() {
    merged.incrementAndGet();
  }

  /** The words say which object loops, and how. */
  public void slowed(Supplier<String> loop) {
    slowed.incrementAndGet();
    overloads.spend(
        more ->
            log.warn(
                "{}: {}, and is slowed. Write nothing that differs each time, and look for another"
                    + " controller that undoes the change.{}",
                handler,
                loop.get(),
                more));
  }

  /** The words are a sentence about what has not been done, and why. */
  public void heldBack(String words) {
    holds.spend(more -> log.warn("{}: {}{}", handler, words, more));
  }

  void abandoned(Object key) {
    log.warn(
        "{}: the call for {} goes on after an interrupt, and is no longer waited for. Another"
            + " replica may now be called for the same object. Give whatever blocks it a timeout;"
            + " a thread dump shows where.",
        handler,
        key);
  }

  /** Says that work changes hands, or ends, before the deletions of these objects are handled. */
  public void leftUndelivered(Collection<?> objects) {
    log.warn(
        "{} leaves {} unhandled: {}{}. Only a replica that was running when an object was deleted"
            + " can still handle that.",
        handler,
        Text.count(objects.size(), "deletion"),
        objects.stream()
            .map(Object::toString)
            .sorted()
            .limit(MOST_NAMED)
            .collect(Collectors.joining(", ")),
        objects.size() > MOST_NAMED ? " and more" : "");
  }

  /** Tells of something that is as it should be. */
  public void remark(String words) {
    log.info("{}: {}", handler, words);
  }

  public void overflowed(long limit) {
    overflows.incrementAndGet();
    overloads.spend(
        more ->
            log.warn(
                "{} is {} bytes of changes behind, so it misses states, and gets afterGap(), until"
                    + " it has caught up. Raise its concurrency, or"
                    + " informers.handlers.backlog-limit.{}",
                handler,
                limit,
                more));
  }

  /**
   * Failures that repeat must not keep a new one out of the log, least of all one that has no
   * retry.
   */
  public void threw(Supplier<String> event, Throwable thrown, boolean terminal) {
    failed.incrementAndGet();
    Consumer<String> line =
        more -> log.warn("{} failed on {}.{}", handler, event.get(), more, thrown);
    AtomicBoolean logged = new AtomicBoolean();
    warnings.spend(line.andThen(more -> logged.set(true)));
    boolean isNew =
        terminal
            ? terminalFailures.grantsFirst(event.get() + thrown)
            : kindsOfFailure.grantsFirst(kindOf(thrown));
    if (isNew && !logged.get()) {
      line.accept("");
    }
  }

  /** Returns what is the same when one fault meets different objects. */
  private static String kindOf(Throwable thrown) {
    return Text.printable(thrown).replaceAll("'[^']*'|\"[^\"]*\"|\\d+", "");
  }

  public void gaveUp(Supplier<String> event, String why) {
    givenUp.incrementAndGet();
    errors.spend(more -> log.error("{} gave up on {} {}.{}", handler, event.get(), why, more));
  }
}
