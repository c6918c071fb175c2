package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.github.kubeinformer.InformerFinalizer;
import io.github.kubeinformer.InformerReconciler;
import io.github.kubeinformer.InformerState;
import io.github.kubeinformer.Reconciliation;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.RealCluster;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.SideBySide;
import io.github.kubeinformer.testing.Waits;
import io.github.kubeinformer.testing.WebApp;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Children in other namespaces and clusters. */
@SideBySide
class CopiesIT extends FleetCase {

  private static final String OWNER = "kubeinformer.github.io/owner-uid";

  private final String near = LOCAL.namespace(Map.of("copies-of", ns));
  private final String far = near + "-far";

  CopiesIT() throws IOException {
    EAST.label(far, Map.of("copies-of", ns));
  }

  /** Copies each ConfigMap to the places that it names, as "cluster/namespace". */
  static class Copier {
    final List<String> runs = new CopyOnWriteArrayList<>();

    @InformerReconciler(value = "originals", leaderOnly = false)
    void reconcile(ConfigMap original, Reconciliation run) {
      runs.add(original.getMetadata().getName());
      for (String place : original.getData().get("value").split(" ")) {
        String[] parts = place.split("/");
        run.applyIn(
            parts[0], Samples.configMap(parts[1], original.getMetadata().getName(), "copy"));
      }
      cleanUp(original, run);
    }

    @InformerFinalizer("copies.test/all")
    void cleanUp(ConfigMap original, Reconciliation run) {
      Stream.of("local", "east").forEach(cluster -> run.pruneIn(cluster, ConfigMap.class));
    }
  }

  private List<String> watching(String eastUser) throws IOException {
    return settings(
        east(eastUser),
        "informers.watch.originals.resource=configmaps",
        "informers.watch.configmaps.clusters=local,east",
        "informers.watch.configmaps.readiness=ignore",
        "informers.watch.configmaps.label-selector=" + OWNER,
        "informers.watch.configmaps.namespace-selector=copies-of=" + ns);
  }

  private App copier() throws IOException {
    App app = new App(watching("admin")).with(Copier.class);
    Waits.join(fleet(app).whenSynced());
    return app;
  }

  private void copyTo(String... places) {
    LOCAL.admin.resource(Samples.configMap(ns, "a", String.join(" ", places))).serverSideApply();
  }

  private static ConfigMap copy(RealCluster cluster, String namespace) {
    return cluster.admin.configMaps().inNamespace(namespace).withName("a").get();
  }

  private static void awaitCopy(RealCluster cluster, String namespace) {
    eventually(
        () ->
            assertThat(copy(cluster, namespace))
                .isNotNull()
                .extracting(ConfigMap::getData)
                .isEqualTo(Map.of("value", "copy")));
  }

  @Test
  void copiesAreLabelledPutBackPrunedAndDeletedWithTheirOwner() throws IOException {
    try (App app = copier()) {
      List<String> runs = app.getBean(Copier.class).runs;
      copyTo("local/" + near, "east/" + far);
      awaitCopy(LOCAL, near);
      awaitCopy(EAST, far);
      assertThat(copy(EAST, far).getMetadata().getLabels())
          .isEqualTo(Map.of(OWNER, copy(LOCAL, ns).getMetadata().getUid()));
      assertThat(copy(EAST, far).getMetadata().getOwnerReferences()).isEmpty();

      EAST.delete(far, "a");
      awaitCopy(EAST, far);
      copyTo("east/" + far);
      eventually(() -> assertThat(copy(LOCAL, near)).isNull());
      assertThat(runs).as("none for its own writes").hasSize(3);
    }

    String version = copy(EAST, far).getMetadata().getResourceVersion();
    try (App app = copier()) {
      eventually(() -> assertThat(app.getBean(Copier.class).runs).isNotEmpty());
      eventually(
          () ->
              assertThat(app.informer("originals").status().handlers().get(0).backlog()).isZero());
      assertThat(copy(EAST, far).getMetadata().getResourceVersion()).isEqualTo(version);

      LOCAL.delete(ns, "a");
      eventually(() -> assertThat(copy(LOCAL, ns)).isNull());
      assertThat(copy(EAST, far)).isNull();
    }
  }

  @Test
  void anotherObjectsCopyIsNeitherTakenNorPruned() throws IOException {
    EAST.put(Samples.labelled(Samples.configMap(far, "a", "theirs"), Map.of(OWNER, "other")));
    try (App app = copier()) {
      copyTo("east/" + far);
      eventually(
          () ->
              assertThat(logs.with(ns))
                  .anyMatch(
                      line -> line.contains("in cluster 'east' exists, and was not made for")));

      LOCAL.delete(ns, "a");
      eventually(() -> assertThat(copy(LOCAL, ns)).isNull());
      assertThat(copy(EAST, far).getData()).containsEntry("value", "theirs");
    }
  }

  @Test
  void deletionWaitsForAClusterThatDoesNotAnswer() throws IOException {
    try (App app = copier()) {
      copyTo("local/" + near);
      awaitCopy(LOCAL, near);
      relay.setDown(true);
      Waits.awaitState(fleet(app).in("east"), InformerState.STALE);

      LOCAL.delete(ns, "a");
      eventually(
          () ->
              assertThat(logs.with(ns))
                  .anyMatch(
                      line ->
                          line.contains(
                              "in cluster 'east' is STALE, since its server does not answer")));
      assertThat(copy(LOCAL, ns)).isNotNull();

      relay.setDown(false);
      eventually(() -> assertThat(copy(LOCAL, ns)).isNull());
    }
  }

  @Test
  void withoutAFinalizerNothingIsWritten() throws IOException {
    try (App app = App.start(watching("admin"))) {
      app.<ConfigMap>informer("originals")
          .reconcile(
              Operator.ANY_REPLICA,
              (original, run) -> run.applyIn("local", Samples.configMap(near, "a", "copy")));
      copyTo();
      eventually(
          () ->
              assertThat(logs.with(ns))
                  .anyMatch(
                      line -> line.contains("Give the reconciler a finalizer that calls pruneIn")));
      assertThat(copy(LOCAL, near)).isNull();
    }
  }

  @Test
  void generatedRolesAreEnoughInTheOtherCluster() throws Exception {
    try (WebApp web =
        new WebApp(
            watching(EAST.user()),
            List.of(Copier.class),
            "management.endpoints.web.exposure.include=informers")) {
      copyTo("east/" + far);
      Waits.within(Duration.ofMinutes(2))
          .pollInterval(Duration.ofSeconds(1))
          .until(
              () -> {
                EAST.admin
                    .resourceList(web.get("/actuator/informers/rbac?cluster=east").body())
                    .forceConflicts()
                    .serverSideApply();
                return copy(EAST, far) != null;
              });

      LOCAL.delete(ns, "a");
      eventually(() -> assertThat(copy(LOCAL, ns)).isNull());
      assertThat(copy(EAST, far)).isNull();
    }
  }
}
