package io.github.kubeinformer.test.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.kubeinformer.InformerReconciler;
import io.github.kubeinformer.Reconciliation;
import io.github.kubeinformer.test.InformerTest;
import java.time.Duration;
import java.util.UUID;
import java.util.concurrent.atomic.AtomicReference;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.springframework.beans.factory.annotation.Autowired;

/** A restart that merely brings a pending retry forward is no finding. */
class PendingRetryTest {

  private static final String RESTART = "restart at rest";

  enum Way {
    THROWS,
    NOT_READY,
    ONLY_A_TIMER,
    NEVER_ENDS,
    /** It is done at once, polls, and has a real bug. */
    FORGETS
  }

  /** The cloud turns its first request down. */
  @InformerTest(Waiting.Operator.class)
  static class Waiting extends Scenario {

    static volatile Way way;

    record Operator(Cloud cloud, AtomicReference<String> token) {
      @Autowired
      Operator(Cloud cloud) {
        this(cloud, new AtomicReference<>(UUID.randomUUID().toString()));
      }

      @InformerReconciler
      void reconcile(Order order, Reconciliation run) {
        boolean done = cloud.has("asked") && way != Way.NEVER_ENDS;
        cloud.create("asked");
        order.report(run, "phase", way == Way.FORGETS ? token.get() : done ? "Done" : "Pending");
        if (!done) {
          run.againAfter(Duration.ofMinutes(10));
          switch (way) {
            case THROWS, NEVER_ENDS -> throw new IllegalStateException("failing on purpose");
            case NOT_READY -> run.notReady("Pending", "");
            default -> {}
          }
        }
      }
    }

    @Override
    void play() {
      super.play();
      if (way == Way.THROWS || way == Way.NOT_READY) {
        assertThat(cloud.databases).hasSize(1);
      }
      cluster.advance(Duration.ofMinutes(10));
    }
  }

  private static Runs restarting(Way way) {
    Waiting.way = way;
    return Runs.ofFault(Waiting.class, RESTART);
  }

  @ParameterizedTest
  @EnumSource(names = {"THROWS", "NOT_READY"})
  void restartWaitsUntilTheRetryIsOver(Way way) {
    restarting(way).assertAllPassed();
  }

  @Test
  void restartThatOnlyWritesWhatATimerWouldIsSkipped() {
    Runs runs = restarting(Way.ONLY_A_TIMER);

    assertThat(runs.failed).isEmpty();
    assertThat(runs.skipped.get(RESTART)).contains("brought forward", "notReady");
  }

  @Test
  void restartThatNeverCameIsNotReportedAsPassed() {
    assertThat(restarting(Way.NEVER_ENDS).skipped.get(RESTART))
        .contains("retry was always pending");
  }

  @Test
  void timerHidesNoChangeThatOnlyARestartMakes() {
    assertThat(restarting(Way.FORGETS).failed.get(RESTART))
        .hasMessageContaining("After a restart with nothing to do");
  }
}
