package io.github.kubeinformer.test.faults;

import static org.assertj.core.api.Assertions.assertThat;
import static org.junit.jupiter.params.provider.Arguments.arguments;

import java.util.Map;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.Arguments;
import org.junit.jupiter.params.provider.MethodSource;

class CatalogueTest {
  static Stream<Arguments> bugs() {
    return Stream.of(
        arguments(
            BuggyReconcilers.SkipsLaterWrites.class,
            "crash after: apply ConfigMap shop/cart",
            "Secret shop/cart is missing."),
        arguments(
            BuggyReconcilers.MakesOutsideResourceTwice.class,
            "refused: patch status of Order shop/cart",
            "The test has thrown AssertionFailedError: Expecting actual: [\"cart\", \"cart\"]"),
        arguments(
            BuggyReconcilers.KeepsProgressInAField.class,
            "crash after: patch status of Order shop/cart",
            "Order shop/mail: status.port is '8001', and '8002' with no fault."),
        arguments(
            BuggyReconcilers.KeepsATokenInARecord.class,
            "restart at rest",
            "Secret shop/cart changes in data.v"),
        arguments(
            BuggyReconcilers.CannotRepeatItsFinalizer.class,
            "refused: patch Order shop/cart #2",
            "is failing on ['shop/cart']"),
        arguments(
            BuggyReconcilers.RemakesItsPassword.class,
            "crash after: apply Secret shop/cart",
            "Secret shop/cart: data.v changed again"),
        arguments(
            BuggyReconcilers.ReportsBeforeItActs.class,
            "crash after: patch status of Order shop/cart #2",
            "data.v is '1', and '2' with no fault."),
        arguments(
            BuggyReconcilers.FreezesADefault.class,
            "late informer: configmaps",
            "status.class is 'slow', and 'fast'"),
        arguments(
            BuggyReconcilers.MovesByDeletingFirst.class,
            "refused: apply ConfigMap shop/cart in cluster east",
            "ConfigMap shop/cart in cluster east is missing."),
        arguments(
            BuggyReconcilers.MarksAndDeletes.class,
            "reply lost: patch Order shop/cart",
            "ConfigMap shop/cart exists"),
        arguments(
            BuggyReconcilers.MarksAndDeletes.class,
            "refused: delete ConfigMap shop/cart",
            "ConfigMap shop/cart exists"),
        arguments(
            BuggyHandlers.SwallowsAWriteError.class,
            "refused: apply ConfigMap shop/cart",
            "ConfigMap shop/cart is missing."),
        arguments(
            BuggyHandlers.DeletesOnASecondInformersMiss.class,
            "late informer: orders",
            "Secret shop/cart is missing."),
        arguments(
            BuggyHandlers.GeneratesANameOnEachTry.class,
            "reply lost: create ConfigMap shop/job-*",
            "exists 2 times, and once with no fault."),
        arguments(
            BuggyHandlers.TripsOverItsOwnChild.class,
            "reply lost: create ConfigMap shop/cart",
            "is failing on ['shop/cart']"),
        arguments(
            BuggyHandlers.CleansUpOnlyOnAnEvent.class,
            "crash after: delete ConfigMap shop/cart",
            "Secret shop/cart exists, and with no fault it does not."),
        arguments(
            BuggyHandlers.RecreatesOnEachStart.class,
            "crash after: apply ConfigMap shop/cart",
            "was created 2 times and deleted once."),
        arguments(
            BuggyHandlers.CountsTwice.class,
            "restart at rest",
            "ConfigMap shop/total changes in data.v"));
  }

  @ParameterizedTest(name = "{0}")
  @MethodSource("bugs")
  void bugPassesAPlainTestFailsAFaultTestAndPassesOnceMended(
      Class<? extends Scenario> operator, String fault, String finding) {
    Scenario.mended = false;
    Runs.of(operator, "plainly", Map.of()).assertAllPassed();
    Runs buggy = Runs.ofFault(operator, fault);
    assertThat(buggy.failed).containsOnlyKeys(fault);
    assertThat(buggy.failed.get(fault)).hasMessageContainingAll(fault, finding);

    Scenario.mended = true;
    Runs cured = Runs.of(operator);
    cured.assertAllPassed();
    assertThat(cured.names).contains("restart at rest");
  }

  /** A plain test meets this bug now and then, so it cannot be held to passing. */
  @Test
  void raceWithTheCacheAlwaysFailsWithASlowInformer() {
    Scenario.mended = false;
    Runs buggy = Runs.of(BuggyReconcilers.CountsItsChildrenInTheCache.class);
    assertThat(buggy.failed).doesNotContainKey("late informer: configmaps");
    assertThat(buggy.failed.get("slow informer: configmaps"))
        .hasMessageContaining("ConfigMap shop/worker-* exists 3 times");

    Scenario.mended = true;
    Runs.of(BuggyReconcilers.CountsItsChildrenInTheCache.class).assertAllPassed();
  }
}
