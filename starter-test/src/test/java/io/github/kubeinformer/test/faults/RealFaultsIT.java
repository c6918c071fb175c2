package io.github.kubeinformer.test.faults;

import static org.assertj.core.api.Assertions.assertThat;

import org.junit.jupiter.api.Test;
import org.springframework.test.context.TestPropertySource;

/** Each kind of fault does on the real server what it does in memory. */
class RealFaultsIT {
  private static final String REAL = "informer-test.real-server=true";

  @TestPropertySource(properties = REAL)
  static class Noisy extends NoisyOperator {}

  @TestPropertySource(properties = REAL)
  static class Janitor extends BuggyHandlers.DeletesOnASecondInformersMiss {}

  @TestPropertySource(properties = REAL)
  static class Starter extends BuggyHandlers.GeneratesANameOnEachTry {}

  @TestPropertySource(properties = REAL)
  static class Mover extends BuggyReconcilers.MovesByDeletingFirst {}

  @TestPropertySource(properties = REAL)
  static class Counter extends BuggyReconcilers.CountsItsChildrenInTheCache {}

  @Test
  void slowInformerGetsOneEventAtATime() {
    String fault = "slow informer: configmaps";
    Scenario.mended = false;
    assertThat(Runs.ofFault(Counter.class, fault).failed).containsOnlyKeys(fault);
  }

  @Test
  void faultsStrikeInASecondCluster() {
    String fault = "refused: apply ConfigMap shop/cart in cluster east";
    Scenario.mended = false;
    assertThat(Runs.ofFault(Mover.class, fault).failed.get(fault))
        .hasMessageContaining("ConfigMap shop/cart in cluster east is missing.");
    Scenario.mended = true;
    Runs.of(Mover.class).assertAllPassed();
  }

  @Test
  void correctOperatorPasses() {
    Runs runs = Runs.of(Noisy.class);
    runs.assertAllPassed();
    assertThat(runs.names).hasSize(2 + 4 * 3 + 3 + 1 + 1);
  }

  @Test
  void bugsAreFound() {
    Scenario.mended = false;
    assertThat(Runs.of(Janitor.class).failed).containsOnlyKeys("late informer: orders");
    assertThat(Runs.of(Starter.class).failed)
        .containsOnlyKeys(
            "crash after: create ConfigMap shop/job-*",
            "reply lost: create ConfigMap shop/job-*",
            "restart at rest");
  }
}
