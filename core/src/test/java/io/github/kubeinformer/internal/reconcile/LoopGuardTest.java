package io.github.kubeinformer.internal.reconcile;

import static org.assertj.core.api.Assertions.assertThat;

import java.time.Duration;
import org.junit.jupiter.api.Test;

class LoopGuardTest {

  private final LoopGuard guard = new LoopGuard();
  private long now;
  private boolean named;

  /** Has the object caused so many runs, each after a pause and as soon as the guard allows. */
  private void run(int times, boolean suspect, Duration pause) {
    for (int i = 0; i < times; i++) {
      now += pause.toNanos();
      guard.caused(suspect, now);
      now += Math.max(0, guard.hold(now).toNanos());
      named = guard.runBegins();
      guard.runEnded(now);
    }
  }

  @Test
  void loopIsFreeAtFirstAndThenSlowedToTwoSecondsAndNamed() {
    run(29, true, Duration.ofMillis(1));
    guard.caused(true, now);
    assertThat(guard.isSlowed()).isFalse();

    run(20, true, Duration.ofMillis(1));
    guard.caused(true, now);

    assertThat(guard.hold(now)).isEqualTo(Duration.ofSeconds(2));
    assertThat(named).isTrue();
  }

  @Test
  void causesFromElsewhereOrAfterAPauseAreNoLoop() {
    run(50, false, Duration.ofMillis(1));
    assertThat(named).isFalse();

    run(50, true, Duration.ofMillis(201));
    assertThat(named).isFalse();
  }

  @Test
  void causeThatComesWhileTheObjectIsHeldEndsTheSlowing() {
    run(50, true, Duration.ofMillis(1));
    guard.caused(true, now);

    guard.caused(true, now + Duration.ofSeconds(1).toNanos());

    assertThat(guard.hold(now)).isZero();
  }
}
