package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.github.kubeinformer.ApplyOption;
import io.github.kubeinformer.CloseableInformerFleet;
import io.github.kubeinformer.HandlerOptions;
import io.github.kubeinformer.InformerClusters;
import io.github.kubeinformer.InformerFleet;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.Informers;
import io.github.kubeinformer.internal.engine.Engine;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.Database;
import io.github.kubeinformer.testing.Requests;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.SideBySide;
import io.github.kubeinformer.testing.Waits;
import java.io.IOException;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicReference;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.slf4j.MDC;

/** A fleet that code opens, subscribes to and reconciles. */
@SideBySide
class OpenedFleetIT extends FleetCase {

  private static final InformerSpec<ConfigMap> MAPS =
      InformerSpec.of(ConfigMap.class)
          .withIndex("value", map -> List.of(map.getData().get("value")));

  OpenedFleetIT() throws IOException {}

  private static String loggingContext() {
    return Stream.of("informerHandler", "informerCluster", "informerKey")
        .map(MDC::get)
        .collect(Collectors.joining(" "));
  }

  @Test
  void fleetOfAllClustersFollowsThemUntilItIsClosed() throws Exception {
    LOCAL.put(ns, "near", "1");
    EAST.put(ns, "far", "2");
    List<String> calls = new CopyOnWriteArrayList<>();
    AtomicReference<Set<String>> whole = new AtomicReference<>();
    try (App app = App.start(settings());
        KubernetesClient east = new Requests().client(EAST, "admin", ns)) {
      CloseableInformerFleet<ConfigMap> fleet = app.getBean(Informers.class).openFleet(MAPS);
      fleet.subscribe(
          HandlerOptions.defaults().named("events"),
          event -> calls.add(event.type() + " " + loggingContext()));
      fleet.subscribeAll(all -> whole.set(all.keySet()));
      fleet.reconcile(Operator.ANY_REPLICA, (map, run) -> calls.add(loggingContext()));
      eventually(() -> assertThat(calls).hasSize(2));

      try (AutoCloseable added = app.getBean(InformerClusters.class).add("east", east)) {
        eventually(() -> assertThat(whole.get()).containsExactly("east", "local"));
        eventually(() -> assertThat(calls).hasSize(4));
        assertThat(fleet.in("east").byIndex("value", "2")).hasSize(1);
        assertThat(fleet.in("east")).isNotInstanceOf(AutoCloseable.class);
      }

      eventually(
          () ->
              assertThat(calls)
                  .map(call -> call.replace(ns, "ns"))
                  .containsExactlyInAnyOrder(
                      "ADDED events local ns/near",
                      "reconciler local ns/near",
                      "ADDED events east ns/far",
                      "reconciler east ns/far",
                      "DELETED events east ns/far"));
      fleet.close();
      assertThat(app.getBean(Engine.class).informers()).isEmpty();
      assertThatIllegalStateException().isThrownBy(() -> fleet.subscribe(event -> {}));
    }
  }

  @Test
  void conditionEventAndRetainedChildGoToTheClusterOfTheirObject() throws IOException {
    Database.install(EAST);
    EAST.put(Database.of(ns, "db", ""));
    try (App app = App.start(settings(east("admin")))) {
      Informers informers = app.getBean(Informers.class);
      Waits.join(informers.openFleet(MAPS).whenSynced());

      informers
          .openFleet(InformerSpec.of(Database.class), "east")
          .reconcile(
              Operator.ANY_REPLICA.withCondition("Ready"),
              (database, run) -> {
                run.applyIn("local", Samples.configMap(ns, "kept", ""), ApplyOption.RETAIN);
                run.event("Copied", "");
              });

      eventually(
          () ->
              assertThat(EAST.admin.resource(Database.of(ns, "db", "")).get().getStatus())
                  .asString()
                  .contains("Reconciled"));
      eventually(
          () -> assertThat(EAST.admin.v1().events().inNamespace(ns).list().getItems()).hasSize(1));
      assertThat(LOCAL.versions(ns)).hasSize(1);
    }
  }

  @Test
  void clusterWhoseRunsAreSlowHoldsUpNoOther() throws IOException {
    IntStream.range(0, 8).forEach(i -> EAST.put(ns, "far" + i, ""));
    CompletableFuture<Void> eastAnswers = new CompletableFuture<>();
    List<String> runs = new CopyOnWriteArrayList<>();
    try (App app = App.start(settings(east("admin")))) {
      app.getBean(Informers.class)
          .openFleet(MAPS)
          .reconcile(
              Operator.ANY_REPLICA.withConcurrency(2),
              (map, run) -> {
                runs.add(run.cluster());
                if (run.cluster().equals("east")) {
                  eastAnswers.get();
                }
              });
      eventually(() -> assertThat(runs).hasSize(2));

      LOCAL.put(ns, "near", "");

      eventually(() -> assertThat(runs).containsExactly("east", "east", "local"));
      eastAnswers.complete(null);
      eventually(() -> assertThat(runs).hasSize(9));
    }
  }

  @Test
  void fleetOfNamedClustersHasJustThoseAndRefusesAnUnknownOne() throws IOException {
    try (App app = App.start(settings(east("admin")))) {
      Informers informers = app.getBean(Informers.class);
      InformerFleet<ConfigMap> fleet = informers.openFleet(MAPS, "east");

      Waits.join(fleet.whenSynced());

      assertThat(fleet.clusters()).containsExactly("east");
      assertThatThrownBy(() -> informers.openFleet(MAPS, "local", "eats"))
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageContaining("Did you mean 'east'");
      assertThatThrownBy(() -> informers.openFleet(MAPS.inCluster("east")))
          .isInstanceOf(IllegalArgumentException.class)
          .hasMessageContaining("Remove inCluster");
      assertThat(app.getBean(Engine.class).informers()).hasSize(1);
    }
  }
}
