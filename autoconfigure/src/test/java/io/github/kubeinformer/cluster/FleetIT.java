package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.api.model.PodBuilder;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.ServiceAccount;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.base.PatchContext;
import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.github.kubeinformer.HandlerOptions;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerClusters;
import io.github.kubeinformer.InformerFinalizer;
import io.github.kubeinformer.InformerFleet;
import io.github.kubeinformer.InformerNotSyncedException;
import io.github.kubeinformer.InformerReconciler;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.InformerState;
import io.github.kubeinformer.InformerView;
import io.github.kubeinformer.ReconcilerOptions;
import io.github.kubeinformer.Reconciliation;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.engine.Engine;
import io.github.kubeinformer.internal.engine.Inspection;
import io.github.kubeinformer.internal.informer.InformerSlice;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.Patient;
import io.github.kubeinformer.testing.RealCluster;
import io.github.kubeinformer.testing.Requests;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.SideBySide;
import io.github.kubeinformer.testing.Waits;
import io.github.kubeinformer.testing.WebApp;
import io.github.kubeinformer.testing.Wire;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.BiConsumer;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import tools.jackson.databind.json.JsonMapper;

/** Informers, handlers and reconcilers in two clusters. */
@SideBySide
@Patient
class FleetIT extends FleetCase {
  private static final String BOTH = "informers.watch.configmaps.clusters=local,east";
  private static final String ALL = "informers.watch.configmaps.all-clusters=true";

  private final ResourceKey same = new ResourceKey(ns, "same");

  FleetIT() throws IOException {
    LOCAL.put(ns, "same", "here");
    EAST.put(ns, "same", "there");
  }

  @Test
  void objectsOfOneNameStayApart() throws IOException {
    try (App app =
        new App(
                settings(
                    east("admin"),
                    BOTH,
                    "informers.watch.far.resource=cm",
                    "informers.watch.far.cluster=East"))
            .with(Seen.class)) {
      Seen seen = app.getBean(Seen.class);
      seen.await("ADDED local same here INITIAL", "ADDED east same there INITIAL");
      InformerFleet<ConfigMap> fleet = fleet(app);
      InformerView<String> view = fleet.in("east").view(object -> object.getData().get("value"));

      assertThat(fleet.clusters()).containsExactly("east", "local");
      assertThat(
              List.of(
                  value(fleet.in("local"), same), view.get(same), value(app.synced("far"), same)))
          .containsExactly("here", "there", "there");
      assertThat(fleet.in("east").byIndex("value", "there")).hasSize(1);
      assertThat(fleet.in("local").byIndex("value", "there")).isEmpty();
      assertThat(new Inspection(app.getBean(Engine.class)).watches())
          .as("one in each cluster")
          .hasSize(2);
      assertThatThrownBy(() -> fleet.in("eats")).hasMessageContaining("Did you mean 'east'?");

      EAST.delete(ns, "same");
      LOCAL.put(ns, "same", "changed");

      seen.await("DELETED east same there WATCH", "UPDATED local same changed WATCH");
      eventually(
          () ->
              assertThat(seen.whole)
                  .isEqualTo(Map.of("east", List.of(), "local", List.of("same"))));
    }
  }

  @ParameterizedTest
  @ValueSource(strings = {"silent", "stopped", "refusing"})
  void clusterInTroubleHoldsUpNoOtherAndRecovers(String trouble) throws IOException {
    String user = EAST.user();
    Runnable revoke = EAST.grant(user, ns, "configmaps", "list", "watch");
    try (App app = new App(settings(east(user), BOTH)).with(Seen.class)) {
      Seen seen = app.getBean(Seen.class);
      seen.await("ADDED local same here INITIAL", "ADDED east same there INITIAL");
      switch (trouble) {
        case "silent" -> {
          relay.silenceNext(Integer.MAX_VALUE);
          relay.silence();
        }
        case "stopped" -> relay.setDown(true);
        default -> revoke.run();
      }

      // Each change is delivered before the next is made, until the trouble is known and once more.
      AtomicInteger changes = new AtomicInteger();
      Informer<ConfigMap> east = fleet(app).in("east");
      Waits.within(Duration.ofMinutes(2))
          .pollInterval(Duration.ofMillis(500))
          .until(
              () -> {
                boolean known = east.status().state() == InformerState.STALE;
                LOCAL.put(ns, "same", "v" + changes.incrementAndGet());
                seen.await("UPDATED local same v" + changes + " WATCH");
                return known;
              });
      Waits.awaitProblem(east, "configmaps in namespace '" + ns + "' in cluster 'east'");
      assertThat(logs.with(ns))
          .anyMatch(line -> line.contains("Informer 'configmaps' in cluster 'east' is STALE"));
      assertThat(app.stateChanges)
          .anyMatch(
              change -> change.cluster().equals("east") && change.state() == InformerState.STALE);

      EAST.put(ns, "meanwhile", "1");
      relay.silenceNext(0);
      relay.setDown(false);
      EAST.grant(user, ns, "configmaps", "list", "watch");
      eventually(
          () ->
              assertThat(seen.events)
                  .singleElement()
                  .asString()
                  .startsWith("ADDED east meanwhile"));
      Waits.awaitState(east, InformerState.SYNCED);
    }
  }

  @Test
  void namedClustersMustAllSyncButOfAllClustersEachNeedOnlyFailOnce() throws IOException {
    relay.setDown(true);
    try (App named = new App(settings(east("admin"), BOTH)).with(Seen.class);
        App all = new App(settings(east("admin"), ALL)).with(Seen.class)) {
      Seen seen = all.getBean(Seen.class);
      seen.await("ADDED local same here INITIAL");
      eventually(() -> assertThat(all.isReady()).isTrue());
      assertThat(seen.whole).as("not falsely empty").containsOnlyKeys("local");
      assertThatThrownBy(fleet(all).in("east")::list)
          .isInstanceOf(InformerNotSyncedException.class)
          .hasMessageContaining("cluster 'east'");
      Waits.join(fleet(named).in("local").whenSynced());
      Waits.awaitProblem(fleet(named).in("east"), "the connection failed");
      assertThat(named.isReady()).isFalse();
      assertThat(named.getBean(Seen.class).events).isEmpty();

      relay.setDown(false);

      seen.await("ADDED east same there SCOPE_CHANGE");
      named
          .getBean(Seen.class)
          .await("ADDED local same here INITIAL", "ADDED east same there INITIAL");
      eventually(() -> assertThat(named.isReady()).isTrue());
    }
  }

  @Test
  void unreachedClusterKeepsNobodyFromLeadingAndARunThatSkippedItComesAgain() throws IOException {
    relay.setDown(true);
    try (App app = App.start(settings(east("admin"), ALL))) {
      InformerFleet<ConfigMap> fleet = fleet(app);
      List<InformerState> found = new CopyOnWriteArrayList<>();
      app.open(InformerSpec.of(Secret.class).inCluster("east"))
          .subscribe(HandlerOptions.defaults().leaderOnly(), event -> {});
      fleet
          .in("local")
          .reconcile(
              ReconcilerOptions.defaults(),
              (object, run) -> found.add(fleet.in("east").status().state()));
      eventually(() -> assertThat(found).containsExactly(InformerState.SYNCING));

      relay.setDown(false);

      eventually(
          () -> assertThat(found).containsExactly(InformerState.SYNCING, InformerState.SYNCED));
    }
  }

  static class OneAtATime {
    final List<String> runs = new CopyOnWriteArrayList<>();

    @InformerReconciler(concurrency = "1", leaderOnly = false)
    void reconcile(ConfigMap object, Reconciliation run) {
      runs.add(run.cluster());
    }
  }

  @Test
  void runsInAClusterThatDoesNotAnswerWaitForIt() throws IOException {
    try (App app = new App(settings(east("admin"), BOTH)).with(OneAtATime.class)) {
      List<String> runs = app.getBean(OneAtATime.class).runs;
      eventually(() -> assertThat(runs).hasSize(2));
      runs.clear();
      relay.setDown(true);
      Waits.awaitState(fleet(app).in("east"), InformerState.STALE);

      Stream.of("east", "local").forEach(cluster -> fleet(app).in(cluster).requestReconcile(same));

      eventually(() -> assertThat(runs).containsExactly("local"));
      relay.setDown(false);
      eventually(() -> assertThat(runs).containsExactly("local", "east"));
    }
  }

  @Test
  void clusterThatRejectsTheCredentialsHasAnsweredSoItsRunsGoOnAndLearnWhy() throws IOException {
    Path token = Files.writeString(folder.resolve("token"), EAST.token("admin"));
    List<String> outcomes = new CopyOnWriteArrayList<>();
    class Writer {
      @InformerReconciler(leaderOnly = false)
      void reconcile(ConfigMap object, Reconciliation run) {
        if (run.cluster().equals("east") && ResourceKey.of(object).equals(same)) {
          outcomes.add(
              String.valueOf(
                  catchThrowable(
                      () -> run.apply(Samples.configMap(ns, "child", "v" + outcomes.size())))));
        }
      }
    }
    try (App app =
        new App(settings(east("admin"), BOTH, "informers.clusters.east.token-file=" + token))) {
      app.registerBean(Writer.class, Writer::new);
      app.with();
      eventually(() -> assertThat(outcomes).contains("null"));
      Files.writeString(token, "expired");
      relay.cut();
      Waits.awaitProblem(fleet(app).in("east"), "401");
      int before = outcomes.size();

      fleet(app).in("east").requestReconcile(same);

      eventually(
          () ->
              assertThat(outcomes.stream().skip(before))
                  .anyMatch(outcome -> outcome.contains("401")));
    }
  }

  @Test
  void childThatNoInformerCoveredIsAppliedOnceOneIsOpenedEvenWithAComputedField()
      throws IOException {
    try (App app = App.start(settings(east("admin"), BOTH))) {
      Informer<ConfigMap> east = fleet(app).in("east");
      AtomicInteger applied = new AtomicInteger();
      east.reconcile(
          ReconcilerOptions.defaults().onEveryReplica(),
          (object, run) -> {
            run.apply(
                new PodBuilder()
                    .withNewMetadata()
                    .withName("same")
                    .endMetadata()
                    .withNewSpec()
                    .addNewContainer()
                    .withName("web")
                    .withImage("web")
                    .endContainer()
                    .endSpec()
                    .build());
            applied.incrementAndGet();
          });
      eventually(
          () ->
              assertThat(logs.with("No informer covers Pod"))
                  .anyMatch(line -> line.contains(ns) && line.contains("in cluster 'east'")));

      app.open(
          InformerSpec.of(Pod.class).inCluster("east").withFieldSelector("spec.hostNetwork=false"));

      eventually(() -> assertThat(applied).hasPositiveValue());
    }
  }

  /** Gives each ConfigMap a child that says what each cluster has under its name. */
  static class Mirror {
    final List<String> runs = new CopyOnWriteArrayList<>();
    final List<String> cleanUps = new CopyOnWriteArrayList<>();
    private final InformerFleet<ConfigMap> fleet;

    Mirror(InformerFleet<ConfigMap> fleet) {
      this.fleet = fleet;
    }

    @InformerReconciler(sharded = true)
    void reconcile(ConfigMap object, Reconciliation run) {
      String values =
          fleet.clusters().stream()
              .map(cluster -> value(fleet.in(cluster), ResourceKey.of(object)))
              .collect(Collectors.joining("+"));
      ServiceAccount child = Samples.account(null, object.getMetadata().getName());
      child.getMetadata().setAnnotations(Map.of("seen", run.cluster() + ":" + values));
      run.apply(child);
      runs.add(run.cluster());
    }

    @InformerFinalizer("fleet.test/mirror")
    void cleanUp(ConfigMap object, Reconciliation run) {
      cleanUps.add(run.cluster());
    }
  }

  private void awaitChild(RealCluster cluster, String seen) {
    eventually(
        () ->
            assertThat(cluster.admin.serviceAccounts().inNamespace(ns).withName("same").get())
                .isNotNull()
                .extracting(child -> child.getMetadata().getAnnotations().get("seen"))
                .isEqualTo(seen));
  }

  @Test
  void reconcilerWritesWhereItsObjectIsDependsOnOtherClustersAndFinalizesNothingInOneThatIsRemoved()
      throws Exception {
    try (KubernetesClient client = new Requests().client(EAST, "admin", ns);
        App app =
            new App(settings(ALL, "informers.watch.serviceaccounts.all-clusters=true"))
                .with(Mirror.class)) {
      Mirror mirror = app.getBean(Mirror.class);
      InformerClusters clusters = app.getBean(InformerClusters.class);
      awaitChild(LOCAL, "local:here");

      AutoCloseable east = clusters.add("east", client);
      awaitChild(LOCAL, "local:there+here");
      awaitChild(EAST, "east:there+here");
      EAST.admin
          .configMaps()
          .inNamespace(ns)
          .withName("same")
          .patch(PatchContext.of(PatchType.JSON_MERGE), Wire.json("{'data':{'value':'new'}}"));
      awaitChild(LOCAL, "local:new+here");
      awaitChild(EAST, "east:new+here");
      assertThat(fleet(app).in("east").requestReconcile(same)).isTrue();
      assertThatThrownBy(() -> clusters.add("east", client)).hasMessageContaining("already");
      Informer<ConfigMap> opened = app.open(InformerSpec.of(ConfigMap.class).inCluster("east"));
      Waits.join(opened.whenSynced());
      assertThat(value(opened, same)).isEqualTo("new");

      east.close();

      awaitChild(LOCAL, "local:here");
      assertThat(clusters.names()).containsExactly("local");
      assertThat(opened.status().state()).isEqualTo(InformerState.STOPPED);
      assertThat(client.configMaps().withName("same").get().getFinalizers())
          .containsExactly("fleet.test/mirror");
      LOCAL.delete(ns, "same");
      eventually(() -> assertThat(LOCAL.versions(ns)).isEmpty());
      assertThat(mirror.cleanUps).containsExactly("local");
    }
  }

  @Test
  void fleetAndItsMemberCannotShareAFinalizer() throws IOException {
    try (App app =
        App.start(
            settings(east("admin"), BOTH, "informers.watch.configmaps.label-selector=none"))) {
      InformerSlice<?> whole = app.getBean(Engine.class).find("configmaps").orElseThrow().whole();
      InformerSlice<?> member = whole.member("east").orElseThrow().slice();
      BiConsumer<InformerSlice<?>, String> finalizing =
          (source, name) ->
              source.reconcile(
                  Operator.ANY_REPLICA, (object, run) -> {}, name, (object, run) -> {});
      finalizing.accept(whole, "fleet.test/whole");
      finalizing.accept(member, "fleet.test/member");

      assertThatThrownBy(() -> finalizing.accept(member, "fleet.test/whole"))
          .hasMessageContaining("Another reconciler");
      assertThatThrownBy(() -> finalizing.accept(whole, "fleet.test/member"))
          .hasMessageContaining("Another reconciler");
    }
  }

  @Test
  void optionalResourcesSelectorsAndEveryChangeWorkInEachCluster() throws IOException {
    String group = ns + ".fleet.test";
    try (App app =
        App.start(
            settings(
                east("admin"),
                BOTH,
                "informers.watch.configmaps.namespace-selector=fleet=" + ns,
                "informers.watch.gears.resource=gears." + group,
                "informers.watch.gears.optional=true",
                "informers.watch.gears.clusters=local,east"))) {
      InformerFleet<?> gears = app.getBean("gears", InformerFleet.class);
      List<String> states = new CopyOnWriteArrayList<>();
      fleet(app)
          .subscribe(
              HandlerOptions.defaults().everyChange(),
              event -> states.add(event.cluster() + " " + event.resource().getData().get("value")));
      eventually(() -> assertThat(app.isReady()).isTrue());

      EAST.label(ns, Map.of("fleet", ns));
      eventually(() -> assertThat(states).containsExactly("east there"));
      Stream.of("1", "2", "3").forEach(value -> EAST.put(ns, "same", value));
      EAST.install(
          Samples.crd("Gear", group, "v1"), Samples.generic(group + "/v1", "Gear", ns, "one"));

      eventually(
          () -> assertThat(states).containsExactly("east there", "east 1", "east 2", "east 3"));
      eventually(() -> assertThat(gears.in("east").keys()).hasSize(1));
      assertThat(gears.in("local").status().state()).isEqualTo(InformerState.ABSENT);
    }
  }

  @Test
  void healthEndpointMetersAndRolesNameTheCluster() throws Exception {
    String user = EAST.user();
    try (WebApp web =
        new WebApp(
            settings(
                east(user),
                ALL,
                "informers.watch.serviceaccounts.all-clusters=true",
                "informers.watch.secrets=",
                "management.endpoints.web.exposure.include=informers,health,prometheus"),
            List.of(Seen.class, Mirror.class))) {
      eventually(
          () ->
              assertThat(
                      JsonMapper.shared()
                          .readTree(web.get("/actuator/health/informers").body())
                          .at("/details/configmaps/clusters/east/problem")
                          .asString(""))
                  .contains("May not list", "in cluster 'east'"));

      // Each round lets the reconciler come to its next write.
      Waits.within(Duration.ofMinutes(2))
          .pollInterval(Duration.ofSeconds(2))
          .until(
              () -> {
                String roles = web.get("/actuator/informers/rbac?cluster=east").body();
                assertThat(roles)
                    .startsWith("# For cluster 'east'.")
                    .contains(user)
                    .doesNotContain("leases", "secrets");
                EAST.admin.resourceList(roles).forceConflicts().serverSideApply();
                return web.context.getBean(Mirror.class).runs.contains("east");
              });

      assertThat(web.get("/actuator/informers/rbac").body()).contains("leases", "secrets");
      assertThat(web.get("/actuator/informers/rbac?cluster=west").statusCode()).isEqualTo(400);
      eventually(
          () ->
              assertThat(
                      web.get("/actuator/informers/configmaps/" + ns + "/same?cluster=east").body())
                  .contains(
                      "configmaps: its clusters", "serviceaccounts in cluster 'east': " + same));
      assertThat(web.get("/actuator/informers").body())
          .contains(
              "{\"name\":\"configmaps\",\"cluster\":\"east\"",
              "{\"cluster\":\"east\",\"resource\"",
              "\"fleets\":[",
              "\"clusters\":[\"east\",\"local\"]");
      eventually(
          () ->
              assertThat(web.get("/actuator/prometheus").body())
                  .contains(
                      "informer_objects{informer=\"configmaps\",watched_cluster=\"east\"} 1",
                      "informer_objects{informer=\"secrets\",watched_cluster=\"local\"} 0")
                  .containsPattern("informer_handler_backlog\\{.*watched_cluster=\"\\*\"")
                  .containsPattern(
                      "informer_handler_calls_seconds_count\\{.*watched_cluster=\"\\*\""));
    }
  }
}
