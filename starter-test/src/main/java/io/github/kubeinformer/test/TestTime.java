package io.github.kubeinformer.test;

import io.github.kubeinformer.internal.support.Timer;
import java.time.Instant;
import java.time.InstantSource;
import java.time.temporal.ChronoUnit;

/** The date and time in a test, which moves only with the virtual timer. Thread-safe. */
final class TestTime implements InstantSource {

  private final Timer timer;
  private final Instant created = present();
  private volatile Instant atZero = created;

  TestTime(Timer timer) {
    this.timer = timer;
  }

  @Override
  public Instant instant() {
    return atZero.plusNanos(timer.nanos());
  }

  /**
   * Undoes what earlier tests have advanced. In memory each test begins at the same instant, so the
   * runs of a fault test meet the same schedule. A real server stamps objects with the real time,
   * which the test must therefore begin at.
   */
  void beginTest(boolean onRealServer) {
    atZero = (onRealServer ? present() : created).minusNanos(timer.nanos());
  }

  /** Kubernetes stores whole seconds. */
  private static Instant present() {
    return Instant.now().truncatedTo(ChronoUnit.SECONDS);
  }
}
