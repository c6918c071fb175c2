package io.github.kubeinformer.internal.support;

import java.util.HashSet;
import java.util.Set;
import java.util.concurrent.TimeUnit;
import java.util.function.Consumer;

/** Limits how many lines a minute one kind of message may log. Thread-safe. */
public final class LogBudget {

  private static final long MINUTE = TimeUnit.MINUTES.toNanos(1);

  private final Timer timer;
  private final int linesPerMinute;

  // Guarded by this.
  private long minuteBegan;
  private int written;
  private long withheld;
  private final Set<Integer> sources = new HashSet<>(0);

  public LogBudget(Timer timer, int linesPerMinute) {
    this.timer = timer;
    this.linesPerMinute = linesPerMinute;
  }

  /** Begins a new minute. */
  public synchronized void renew() {
    written = 0;
    withheld = 0;
    sources.clear();
  }

  /** Runs the writer if the budget allows, with a note on the lines withheld since the last one. */
  public void spend(Consumer<String> writer) {
    long missed;
    synchronized (this) {
      beginMinuteIfDue();
      if (written == linesPerMinute) {
        withheld++;
        return;
      }
      written++;
      missed = withheld;
      withheld = 0;
    }
    writer.accept(missed == 0 ? "" : " (" + missed + " more like this were not logged)");
  }

  /**
   * Tells whether a line may be logged, and counts it. Each source gets at most one line a minute.
   */
  public synchronized boolean grantsFirst(Object source) {
    beginMinuteIfDue();
    boolean granted = written < linesPerMinute && sources.add(source.hashCode());
    written += granted ? 1 : 0;
    return granted;
  }

  private void beginMinuteIfDue() {
    if (written == 0 || timer.nanos() - minuteBegan >= MINUTE) {
      minuteBegan = timer.nanos();
      written = 0;
      sources.clear();
    }
  }
}
