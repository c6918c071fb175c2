package io.github.kubeinformer.test.controllers;

import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.ConditionBuilder;
import io.fabric8.kubernetes.api.model.gatewayapi.v1.Gateway;
import io.fabric8.kubernetes.api.model.gatewayapi.v1.GatewayClass;
import io.fabric8.kubernetes.api.model.gatewayapi.v1.HTTPRoute;
import io.fabric8.kubernetes.api.model.gatewayapi.v1.HTTPRouteStatus;
import io.fabric8.kubernetes.api.model.gatewayapi.v1.ParentReference;
import io.fabric8.kubernetes.api.model.gatewayapi.v1.RouteParentStatus;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerFilter;
import io.github.kubeinformer.InformerFinalizer;
import io.github.kubeinformer.InformerReconciler;
import io.github.kubeinformer.Reconciliation;
import io.github.kubeinformer.ResourceKey;
import java.time.Clock;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import org.springframework.beans.factory.annotation.Value;

/**
 * Accepts the classes that name it, their gateways, and the routes in those gateways' namespaces.
 */
record GatewayController(
    @Value("acme.test/edge") String name,
    Informer<GatewayClass> classes,
    Informer<HTTPRoute> routes,
    Clock clock) {

  @InformerFilter
  boolean isOurClass(GatewayClass type) {
    return type.getSpec().getControllerName().equals(name);
  }

  @InformerReconciler(condition = "Accepted")
  void accept(GatewayClass type) {}

  @InformerFilter
  boolean isOurs(Gateway gateway) {
    return classes
        .get(new ResourceKey("", gateway.getSpec().getGatewayClassName()))
        .filter(this::isOurClass)
        .isPresent();
  }

  @InformerReconciler(condition = "Programmed")
  void attach(Gateway gateway, Reconciliation run) {
    for (HTTPRoute route : routes.list(gateway.getMetadata().getNamespace(), "")) {
      report(route, gateway, route.getSpec().getParentRefs(), run);
    }
  }

  @InformerFinalizer(value = "acme.test/edge", whenUnselected = true)
  void detach(Gateway gateway, Reconciliation run) {
    for (HTTPRoute route : routes.list(gateway.getMetadata().getNamespace(), "")) {
      report(route, gateway, List.of(), run);
    }
  }

  /**
   * Changes only this controller's entries for this gateway, and leaves the rest where they are.
   */
  private void report(
      HTTPRoute route, Gateway gateway, List<ParentReference> parents, Reconciliation run) {
    String gatewayName = gateway.getMetadata().getName();
    List<RouteParentStatus> stored =
        route.getStatus() == null ? List.of() : route.getStatus().getParents();
    List<ParentReference> missing = new ArrayList<>(parents);
    missing.removeIf(parent -> !parent.getName().equals(gatewayName));
    List<RouteParentStatus> entries = new ArrayList<>();
    for (RouteParentStatus entry : stored) {
      boolean ours =
          entry.getControllerName().equals(name)
              && entry.getParentRef().getName().equals(gatewayName);
      if (!ours || missing.remove(entry.getParentRef())) {
        entries.add(entry);
      }
    }
    missing.forEach(
        parent -> entries.add(new RouteParentStatus(List.of(accepted()), name, parent)));
    if (!entries.equals(stored)) {
      route.setStatus(new HTTPRouteStatus(entries));
      run.updateStatus(route);
    }
  }

  private Condition accepted() {
    return new ConditionBuilder()
        .withType("Accepted")
        .withStatus("True")
        .withReason("Accepted")
        .withMessage("")
        .withLastTransitionTime(clock.instant().truncatedTo(ChronoUnit.SECONDS).toString())
        .build();
  }
}
