package io.github.kubeinformer.test.faults;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.github.kubeinformer.InformerFinalizer;
import io.github.kubeinformer.InformerReconciler;
import io.github.kubeinformer.Reconciliation;
import io.github.kubeinformer.test.InformerTest;
import java.util.Map;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.Test;

/** What a test with roles reports. {@code RoleCheckIT} holds the rules to the real server's. */
class MissingRulesTest {
  @InformerTest(
      value = BuggyReconcilers.SkipsLaterWrites.Operator.class,
      roles = "orders-roles.yaml")
  static class ShortOfRights extends Scenario {
    @Override
    void play() {
      super.play();
      cluster.client().pods().list();
    }
  }

  /** Its leader looks for shards, and its finalizer for orders in all namespaces. */
  @InformerTest(
      value = LeastRights.Operator.class,
      roles = "tenant-roles.yaml",
      properties = "informers.watch.orders.namespace-selector=tenant")
  static class LeastRights extends Scenario {
    record Operator(Cloud cloud, KubernetesClient client) {
      @InformerReconciler
      void reconcile(Order order, Reconciliation run) {
        if (run.attempt() > 1) {
          client.pods().list();
        }
        cloud.create(order.name());
      }

      @InformerFinalizer(value = "acme.test/database", whenUnselected = true)
      void cleanUp(Order order) {
        cloud.databases.clear();
      }
    }

    @Override
    void play() {
      cluster.applyManifest(
          "{apiVersion: v1, kind: Namespace, metadata: {name: shop, labels: {tenant: a}}}");
      super.play();
    }
  }

  @InformerTest(value = Object.class, roles = "widgets.yaml")
  static class WithoutRoles extends Scenario {}

  /** Its roles allow just the requests of a good day, and only in its own namespace. */
  @InformerTest(
      value = FairWeather.Operator.class,
      roles = "fair-weather-roles.yaml",
      properties = {"informers.client.namespace=default", "informers.watch.namespaces="})
  static class FairWeather extends Scenario {
    record Operator() {
      @InformerReconciler
      void reconcile(Namespace namespace, Reconciliation run) {
        ConfigMap child = Order.named("cart", "1").configMap("v");
        child.getMetadata().setNamespace("default");
        run.apply(child);
        run.event("Seen", "It was seen.");
      }
    }

    @Override
    void play() {
      cluster.applyManifest("{apiVersion: v1, kind: Namespace, metadata: {name: team}}");
    }
  }

  @Test
  void rightsThatTheEngineNeedsOnlyOnABadDayAreAskedForToo() {
    assertThat(Runs.of(FairWeather.class, "plainly", Map.of()).failed.values())
        .singleElement(InstanceOfAssertFactories.THROWABLE)
        .hasMessageContainingAll(
            "resources: [configmaps], verbs: [get]}  # in the application's own namespace",
            "resources: [events], verbs: [create, patch]}  # in namespace 'default'");
  }

  @Test
  void eachMissingRuleIsNamedOnceAndTheTestsOwnRequestsNeedNone() {
    Runs runs = Runs.of(ShortOfRights.class);
    assertThat(runs.names).containsExactly("no fault");
    assertThat(
            runs.failed
                .get("no fault")
                .getMessage()
                .lines()
                .filter(line -> line.startsWith("  - ")))
        .containsExactly(
            "  - {apiGroups: [\"\"], resources: [configmaps], verbs: [watch]}  # in the"
                + " application's own namespace",
            "  - {apiGroups: [\"\"], resources: [secrets], verbs: [create]}  # in the application's"
                + " own namespace, where the files do not grant ClusterRole 'unbound'");
  }

  @Test
  void listsThatTheEngineCanDoWithoutNeedNoRuleButARequestAfterAFaultDoes() {
    String fault = "refused: patch Order shop/cart";
    Runs runs = Runs.ofFault(LeastRights.class, fault);
    assertThat(runs.failed).containsOnlyKeys(fault);
    assertThat(runs.failed.get(fault))
        .hasMessageContainingAll(fault, "resources: [pods], verbs: [list]");
  }

  @Test
  void fileWithNoRoleIsRefused() {
    assertThat(Runs.of(WithoutRoles.class, "plainly", Map.of()).failed.values())
        .singleElement()
        .satisfies(
            thrown ->
                assertThat(thrown)
                    .hasStackTraceContaining("There is no Role or ClusterRole at 'widgets.yaml'."));
  }
}
