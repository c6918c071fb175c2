package io.github.kubeinformer.test.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Secret;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerReconciler;
import io.github.kubeinformer.Reconciliation;
import io.github.kubeinformer.test.InformerTest;
import java.util.Map;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.IntConsumer;
import java.util.stream.Stream;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** How the runs of a fault test are chosen, named and reported. */
class FaultRunsTest {
  /** One Secret is copied for three orders at once. A scenario can break it. */
  @InformerTest(FanOut.Operator.class)
  static class FanOut extends Scenario {
    static volatile IntConsumer beforeRun = number -> {};
    static final AtomicInteger RUNS = new AtomicInteger();

    record Operator(Informer<Secret> secrets) {
      @InformerReconciler
      void reconcile(Order order, Reconciliation run) {
        if (secrets.get("shop", "go").isPresent()) {
          run.apply(order.configMap("v"));
        }
      }
    }

    @Override
    void play() {
      beforeRun.accept(RUNS.incrementAndGet());
      Stream.of("c", "a", "b").forEach(name -> cluster.apply(Order.named(name, "1")));
      cluster.apply(Order.named("go", "1").secret("now"));
      // While the orders are late, the collected child must not be put back.
      cluster.delete(Order.named("c", "1"));
    }
  }

  /** It loses its copies of a Secret's value after a refusal. */
  @InformerTest(Leaky.Operator.class)
  static class Leaky extends Scenario {
    static class Operator {
      @InformerReconciler
      void reconcile(Order order, Reconciliation run) {
        String password = run.attempt() == 1 ? "hush-first" : "hush-second";
        run.apply(order.secret(password));
        run.apply(order.configMap("jdbc:db?password=" + password));
      }
    }
  }

  /** Its assertion quotes a value of the Secret. */
  static class LeakyAssertion extends Leaky {
    @Override
    void play() {
      super.play();
      assertThat(cluster.client().configMaps().withName("cart").get().getData().get("v"))
          .endsWith("first");
    }
  }

  @BeforeEach
  void mend() {
    FanOut.beforeRun = number -> {};
    FanOut.RUNS.set(0);
  }

  @Test
  void eachFaultIsANamedRunInAFixedOrder() {
    Runs runs = Runs.of(FanOut.class);
    runs.assertAllPassed();
    assertThat(runs.names)
        .containsExactly(
            "no fault",
            "no fault, again",
            "crash after: apply ConfigMap shop/a",
            "refused: apply ConfigMap shop/a",
            "reply lost: apply ConfigMap shop/a",
            "crash after: apply ConfigMap shop/b",
            "refused: apply ConfigMap shop/b",
            "reply lost: apply ConfigMap shop/b",
            "crash after: apply ConfigMap shop/c",
            "refused: apply ConfigMap shop/c",
            "reply lost: apply ConfigMap shop/c",
            "late informer: configmaps",
            "late informer: orders",
            "late informer: secrets",
            "slow informer: configmaps",
            "slow informer: orders",
            "restart at rest");
  }

  @Test
  void testThatFailsWithNoFaultIsReportedOnceAsItIs() {
    AssertionError own = new AssertionError("wrong from the start");
    FanOut.beforeRun =
        number -> {
          throw own;
        };
    Runs runs = Runs.of(FanOut.class);
    assertThat(runs.names).containsExactly("no fault");
    assertThat(runs.failed).containsExactly(Map.entry("no fault", own));
  }

  @Test
  void testThatCannotBeRepeatedIsToldSo() {
    FanOut.beforeRun = number -> assertThat(number).isOne();
    Runs runs = Runs.of(FanOut.class);
    assertThat(runs.names).containsExactly("no fault", "no fault, again");
    assertThat(runs.failed.get("no fault, again")).hasMessageContaining("reset its fakes");
  }

  @Test
  void tooManyFaultsAreSpreadOverTheWritesAndTheRestAreCounted() {
    Runs runs = Runs.of(FanOut.class, "withEightFaults", Map.of());
    assertThat(runs.names).hasSize(2 + 8).doesNotHaveDuplicates().contains("restart at rest");
    assertThat(String.join("\n", runs.names))
        .contains("shop/a", "shop/b", "shop/c", "crash", "refused", "lost");
    assertThat(runs.skipped).containsOnlyKeys("7 of 15 faults left out");
  }

  @ParameterizedTest
  @ValueSource(strings = {"refused: apply ConfigMap shop/b", " 'Refused  apply configmap shop/b'"})
  void settingReplaysOneFault(String typed) {
    Runs runs = Runs.ofFault(FanOut.class, typed);
    runs.assertAllPassed();
    assertThat(runs.names)
        .containsExactly("no fault", "no fault, again", "refused: apply ConfigMap shop/b");
  }

  @Test
  void faultOfAnotherTestIsSkippedAndAMisspeltOneFails() {
    Runs other = Runs.ofFault(FanOut.class, "refused: apply Pod shop/b");
    assertThat(other.failed).isEmpty();
    assertThat(other.skipped.get("no such fault: refused: apply Pod shop/b"))
        .contains("refused: apply ConfigMap shop/b");
    assertThat(Runs.ofFault(FanOut.class, "restrat at rest").failed.values())
        .singleElement()
        .asString()
        .contains("Did you mean 'restart at rest'?");
  }

  @Test
  void failureShowsTheFaultTheFieldsTheWritesAndTheReplayButNoSecret() {
    String fault = "refused: apply ConfigMap shop/cart";
    assertThat(Runs.ofFault(Leaky.class, fault).failed.get(fault))
        .hasNoCause()
        .hasMessage(
            """
            The test passes with no fault, and fails with this one: refused: apply ConfigMap shop/cart

            - ConfigMap shop/cart: data.v is set, and set otherwise with no fault.
            - Secret shop/cart: data.v is set, and set otherwise with no fault.

            The application's writes:
              apply Secret shop/cart
              apply ConfigMap shop/cart (500)
            > The server has refused that write, and stored nothing.
              apply Secret shop/cart
              apply ConfigMap shop/cart

            With no fault:
              apply Secret shop/cart
              apply ConfigMap shop/cart

            To replay this fault alone: mvn test -Dtest='FaultRunsTest$Leaky#withFaults' \
            -Dinformer-test.fault='refused: apply ConfigMap shop/cart'\
            """);
  }

  @Test
  void madeUpValuesEventsAndDryRunsCauseNoAlarm() {
    Runs runs = Runs.of(NoisyOperator.class);
    runs.assertAllPassed();
    assertThat(runs.names)
        .filteredOn(name -> name.startsWith("refused"))
        .containsExactly(
            "refused: apply ConfigMap shop/*",
            "refused: apply Secret shop/cart",
            "refused: create ConfigMap shop/job-*",
            "refused: patch status of Order shop/cart");
  }

  @Test
  void assertionThatQuotesASecretIsNotRepeatedInTheMessage() {
    String fault = "refused: apply ConfigMap shop/cart";
    assertThat(Runs.ofFault(LeakyAssertion.class, fault).failed.get(fault))
        .hasMessageContaining("which is the cause of this error")
        .hasMessageNotContaining("hush");
  }
}
