package io.github.kubeinformer.internal.realserver;

import io.github.kubeinformer.internal.client.Request;
import io.github.kubeinformer.internal.client.resource.ResourceType;
import io.github.kubeinformer.internal.testcluster.Calls;
import io.github.kubeinformer.internal.testcluster.Catalog;
import io.github.kubeinformer.internal.testcluster.Entry;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.BooleanSupplier;
import java.util.stream.Collectors;
import org.springframework.util.Assert;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Keeps the real server's CRDs and the catalog in step: the catalog learns of those that tests
 * make, and the server gets a stand-in for each resource that is only assumed. Confined to the
 * server's lock.
 */
final class Definitions {
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  /** The server takes longer to release an empty CRD only if it sleeps over an earlier one. */
  private static final Duration CLEAN_UP = Duration.ofMillis(500);

  private final Calls calls;
  private final Inventory inventory;
  private final Catalog catalog;

  /** The versions of the CRDs that the catalog knows, by name. */
  private final Map<String, String> known = new HashMap<>();

  Definitions(Calls calls, Inventory inventory, Catalog catalog) {
    this.calls = calls;
    this.inventory = inventory;
    this.catalog = catalog;
  }

  /** Returns the CRDs that tests have made. */
  List<Entry> follow() {
    Map<String, Entry> standIns = new HashMap<>();
    Map<String, Entry> own = new HashMap<>();
    inventory.refresh();
    for (Entry crd : inventory.all(Catalog.CRDS)) {
      (StandIn.mark(crd).isEmpty() ? own : standIns).put(crd.key().name(), crd);
    }
    for (String gone : List.copyOf(known.keySet())) {
      if (!own.containsKey(gone)) {
        known.remove(gone);
        catalog.define(gone, null);
      }
    }
    own.forEach(
        (name, crd) -> {
          String version = crd.metadata("resourceVersion");
          if (!version.equals(known.put(name, version))) {
            calls.get(crd).ifPresent(whole -> catalog.define(name, whole.json()));
          }
        });
    catalog.assumed().stream()
        .collect(Collectors.groupingBy(ResourceType::toString))
        .forEach(
            (name, versions) -> {
              Entry present = standIns.remove(name);
              if (present == null
                  ? !isBuiltIn(versions.get(0))
                  : !StandIn.mark(present).equals(StandIn.mark(versions))) {
                put(StandIn.of(versions));
              }
            });
    standIns.values().forEach(this::remove);
    return List.copyOf(own.values());
  }

  /** Returns once its resource can be used. */
  Entry put(Entry crd) {
    calls
        .get(crd)
        .filter(live -> !StandIn.mark(live).isEmpty() && !canBecome(live, crd))
        .ifPresent(this::remove);
    Entry written = new Put(calls, crd).withoutStatus();
    List<ResourceType> types = Catalog.types(written.json().path("spec"));
    waitUntil(
        () ->
            calls.get(crd).filter(this::backdate).isPresent()
                && types.stream().allMatch(this::isServed),
        crd + " is not established. Do its names clash with another's?");
    return calls.get(crd).orElse(written);
  }

  /** Returns once it and its objects are gone. */
  void remove(Entry crd) {
    for (Entry whole : calls.get(crd).stream().toList()) {
      inventory.refresh();
      Catalog.types(whole.json().path("spec")).stream()
          .limit(1)
          .flatMap(type -> inventory.all(type).stream())
          .forEach(calls::remove);
      calls.remove(whole);
      long began = System.nanoTime();
      waitUntil(
          () -> {
            Optional<Entry> left = calls.get(crd);
            left.filter(it -> System.nanoTime() - began > CLEAN_UP.toNanos())
                .ifPresent(calls::remove);
            return left.isEmpty();
          },
          crd + " is not deleted.");
    }
  }

  /** A CRD's kind and scope are fixed, and it must keep the version that it stores. */
  private static boolean canBecome(Entry live, Entry wanted) {
    return Catalog.types(wanted.json().path("spec"))
        .containsAll(Catalog.types(live.json().path("spec")));
  }

  /**
   * The server holds up each creation for 2 s while a CRD has been established for less than 5.
   * Returns whether it is established, and seems to have been for long.
   */
  private boolean backdate(Entry crd) {
    ObjectNode changed = crd.json().deepCopy();
    for (JsonNode condition : changed.at("/status/conditions")) {
      if (condition.path("type").asString("").equals("Established")
          && condition.path("status").asString("").equals("True")) {
        ((ObjectNode) condition).put("lastTransitionTime", "2000-01-01T00:00:00Z");
        return calls.send(Request.replace(crd.path("status"), changed)).isSuccess();
      }
    }
    return false;
  }

  /** The catalog's table has only the usual versions of the usual kinds. */
  private boolean isBuiltIn(ResourceType type) {
    String name = type.version() + "." + type.group();
    List<String> service = List.of("apis", "apiregistration.k8s.io", "v1", "apiservices", name);
    JsonNode labels = calls.send(Request.get(service, Map.of())).body().at("/metadata/labels");
    return labels.path("kube-aggregator.kubernetes.io/automanaged").asString("").equals("onstart");
  }

  private boolean isServed(ResourceType type) {
    return calls.send(Request.get(type.path(""), Map.of("limit", "1"))).isSuccess();
  }

  private static void waitUntil(BooleanSupplier done, String otherwise) {
    long began = System.nanoTime();
    while (!done.getAsBoolean()) {
      Assert.state(System.nanoTime() - began < PATIENCE.toNanos(), otherwise);
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10));
    }
  }
}
