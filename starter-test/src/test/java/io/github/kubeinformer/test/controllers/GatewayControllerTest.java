package io.github.kubeinformer.test.controllers;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.gatewayapi.v1.Gateway;
import io.fabric8.kubernetes.api.model.gatewayapi.v1.GatewayClass;
import io.fabric8.kubernetes.api.model.gatewayapi.v1.HTTPRoute;
import io.fabric8.kubernetes.api.model.gatewayapi.v1.RouteParentStatus;
import io.github.kubeinformer.EventType;
import io.github.kubeinformer.HandlerOptions;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.Reconciler;
import io.github.kubeinformer.ReconcilerOptions;
import io.github.kubeinformer.Subscription;
import io.github.kubeinformer.internal.requests.ApiCall;
import io.github.kubeinformer.test.EmbeddedCluster;
import io.github.kubeinformer.test.FaultTest;
import io.github.kubeinformer.test.InformerTest;
import io.github.kubeinformer.test.Wiretap;
import java.time.Clock;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.annotation.Autowired;

@InformerTest(
    value = GatewayController.class,
    properties = {
      "spring.config.name=controller",
      "informers.watch.classes.type=io.fabric8.kubernetes.api.model.gatewayapi.v1.GatewayClass",
      "informers.watch.gateways.type=io.fabric8.kubernetes.api.model.gatewayapi.v1.Gateway",
      "informers.watch.routes.type=io.fabric8.kubernetes.api.model.gatewayapi.v1.HTTPRoute"
    },
    crds = "controllers/gateway.crds.yaml",
    roles = {"controllers/common.roles.yaml", "controllers/gateway.roles.yaml"})
class GatewayControllerTest {

  private static final String OURS = "acme.test/edge";
  private static final String THEIRS = "acme.test/mesh";
  private static final String BOTH = "spec: {parentRefs: [{name: edge}, {name: mesh}]}";

  @Autowired EmbeddedCluster cluster;
  @Autowired Informer<GatewayClass> classes;
  @Autowired Informer<Gateway> gateways;
  @Autowired Informer<HTTPRoute> routes;
  @Autowired BeanFactory beans;

  private static String manifest(String kind, String name, String rest) {
    return "---\napiVersion: gateway.networking.k8s.io/v1\nkind: %s\nmetadata: {name: %s}\n%s\n"
        .formatted(kind, name, rest);
  }

  private static String gatewayWithClass(String name, String statusOfClass) {
    return manifest("Gateway", name, "spec: {gatewayClassName: %s}".formatted(name))
        + manifest(
            "GatewayClass",
            name,
            "spec: {controllerName: acme.test/%s}\n%s".formatted(name, statusOfClass));
  }

  /** Returns the gateway, which comes before its class. */
  private HasMetadata install(String name, String statusOfClass) {
    return cluster.applyManifest(gatewayWithClass(name, statusOfClass)).get(0);
  }

  private static List<String> controllersOf(HTTPRoute route) {
    return route.getStatus().getParents().stream()
        .map(RouteParentStatus::getControllerName)
        .toList();
  }

  @FaultTest
  void addsAndRemovesOnlyItsOwnEntry() {
    cluster.applyManifest(
        manifest(
            "HTTPRoute",
            "cart",
            BOTH
                + "\n"
                + "status: {parents: [{controllerName: acme.test/mesh, parentRef: {name:"
                + " mesh}}]}"));
    HasMetadata gateway = install("edge", "");
    assertThat(controllersOf(routes.list().get(0))).containsExactly(THEIRS, OURS);
    assertThat(classes.list().get(0).getStatus().getConditions())
        .map(Condition::getStatus)
        .containsExactly("True");

    cluster.delete(gateway);
    assertThat(controllersOf(routes.list().get(0))).containsExactly(THEIRS);
    assertThat(gateways.keys()).isEmpty();
  }

  @Test
  void anotherControllersObjectsAreNeverWrittenTo() {
    try (Wiretap wire = new Wiretap(beans)) {
      cluster.applyManifest(manifest("HTTPRoute", "cart", BOTH));
      cluster.delete(install("mesh", "status: {conditions: [{type: Accepted, status: 'False'}]}"));

      assertThat(wire.take()).isEmpty();
      assertThat(wire.ofRestart()).isEmpty();
    }
  }

  @Test
  void lastEntryLeavesAnEmptyListWhichTheSchemaRequires() {
    cluster.applyManifest(manifest("HTTPRoute", "cart", BOTH));
    cluster.delete(install("edge", ""));

    cluster.assertNothingFailing();
    assertThat(controllersOf(routes.list().get(0))).isEmpty();
  }

  /** Each controller would put back what it has lost, so every state of each route is checked. */
  @Test
  void twoControllersThatRaceOn150RoutesLoseNoEntry(@Autowired Clock clock) {
    GatewayController rival = new GatewayController(THEIRS, classes, routes, clock);
    for (int i = 0; i < 150; i++) {
      cluster.client().resource(manifest("HTTPRoute", "r" + i, BOTH)).create();
    }
    cluster.awaitIdle();
    List<Integer> sizes = new CopyOnWriteArrayList<>();
    try (Wiretap wire = new Wiretap(beans);
        Subscription watching =
            routes.subscribe(
                HandlerOptions.defaults().everyChange().on(EventType.UPDATED),
                event -> sizes.add(controllersOf(event.resource()).size()));
        Subscription racing =
            gateways.reconcile(
                ReconcilerOptions.defaults().named("rival"),
                Reconciler.filtered(rival::isOurs, rival::attach),
                THEIRS,
                rival::detach)) {
      wire.beforeEachWrite(startingTogether());
      // Through the client, so that neither waits for the other to come to rest.
      cluster
          .client()
          .resourceList(gatewayWithClass("edge", "") + gatewayWithClass("mesh", ""))
          .create();
      cluster.assertNothingFailing();

      assertThat(routes.list())
          .hasSize(150)
          .allSatisfy(
              route -> assertThat(controllersOf(route)).containsExactlyInAnyOrder(OURS, THEIRS));
      assertThat(sizes)
          .as("each write adds an entry")
          .hasSize(300)
          .filteredOn(size -> size == 2)
          .hasSize(150);
      assertThat(wire.take())
          .filteredOn(write -> write.contains("httproutes"))
          .as("some writes have met a conflict")
          .hasSizeGreaterThan(300);
      assertThat(wire.ofRestart()).isEmpty();
    }
  }

  /** Neither controller writes a route until both have read all routes. */
  private static Consumer<ApiCall> startingTogether() {
    CountDownLatch both = new CountDownLatch(2);
    return write -> {
      if (write.path().plural().equals("httproutes")) {
        both.countDown();
        await()
            .atMost(Duration.ofSeconds(30))
            .pollDelay(Duration.ZERO)
            .pollInterval(Duration.ofMillis(1))
            .pollInSameThread()
            .until(() -> both.getCount() == 0);
      }
    };
  }
}
