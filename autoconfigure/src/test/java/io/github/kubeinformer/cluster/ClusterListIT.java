package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Samples.kubeconfig;
import static io.github.kubeinformer.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.client.jdkhttp.JdkHttpClientFactory;
import io.github.kubeinformer.HandlerOptions;
import io.github.kubeinformer.InformerFleet;
import io.github.kubeinformer.internal.client.kubeconfig.Connection;
import io.github.kubeinformer.internal.client.kubeconfig.Connector;
import io.github.kubeinformer.internal.engine.Engine;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.SideBySide;
import io.github.kubeinformer.testing.Waits;
import java.io.IOException;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** What is done while the list of clusters may be behind the Secrets that it comes from. */
@SideBySide
class ClusterListIT extends FleetCase {

  private final CompletableFuture<Void> connecting = new CompletableFuture<>();
  private final CompletableFuture<Void> mayConnect = new CompletableFuture<>();
  private final List<Set<String>> known = new CopyOnWriteArrayList<>();

  ClusterListIT() throws IOException {}

  /** Starts an application in which a Secret becomes a cluster only when the test allows. */
  private App start(List<String> connection) {
    App app =
        new App(
            connection,
            "spring.application.name=shop",
            "informers.longest-watch=5s",
            "informers.cluster-secrets.label-selector=cluster",
            "informers.watch.configmaps.all-clusters=true");
    Connector slow =
        (cluster, access) -> {
          connecting.complete(null);
          Waits.join(mayConnect);
          return new Connector.Link(
              Connection.open(access.get(), new JdkHttpClientFactory()), () -> {});
        };
    app.registerBean(Connector.class, () -> slow);
    Waits.join(fleet(app.with()).whenSynced());
    return app;
  }

  private void beginToAddEast() throws IOException {
    LOCAL.put(Samples.clusterSecret(ns, "east", kubeconfig("admin")));
    Waits.join(connecting);
  }

  private ConfigMap childFor(String cluster) {
    return LOCAL.admin.configMaps().inNamespace(ns).withName("for-" + cluster).get();
  }

  /**
   * Keeps a child for each cluster, and begins with two more, as another replica might have left.
   */
  private void startOwner(App app) {
    InformerFleet<ConfigMap> fleet = fleet(app);
    LOCAL.put(ns, "owner", "east former");
    fleet
        .in("local")
        .reconcile(
            Operator.ANY_REPLICA,
            (object, run) -> {
              if (object.getMetadata().getName().equals("owner")) {
                Set<String> clusters = new TreeSet<>(fleet.clusters());
                clusters.addAll(List.of(object.getData().get("value").split(" ")));
                clusters.forEach(cluster -> run.apply(Samples.configMap(ns, "for-" + cluster, "")));
                run.prune(ConfigMap.class);
                known.add(clusters);
              }
            });
    eventually(() -> assertThat(known).isNotEmpty());
  }

  /** Has the owner go by the list alone, which lacks "east" until the cure has run. */
  private void assertPruningWaitsFor(Runnable cure) {
    String uid = childFor("east").getMetadata().getUid();
    LOCAL.put(ns, "owner", "local");
    eventually(() -> assertThat(known).contains(Set.of("local")));
    assertThat(Stream.of("east", "former").map(this::childFor)).doesNotContainNull();

    cure.run();

    eventually(() -> assertThat(childFor("former")).isNull());
    assertThat(childFor("east").getMetadata().getUid()).isEqualTo(uid);
  }

  @Test
  void newLeaderKnowsEachClusterWhoseSecretIsOlderThanItsTerm() throws IOException {
    LOCAL.put(ns, "a", "1");
    try (App app = start(LOCAL.connection(ns))) {
      beginToAddEast();

      fleet(app)
          .in("local")
          .subscribe(
              HandlerOptions.defaults().leaderOnly(), event -> known.add(fleet(app).clusters()));
      eventually(
          () ->
              assertThat(LOCAL.admin.leases().inNamespace(ns).withName("shop").get()).isNotNull());
      // Longer than the watches need to catch up.
      Waits.throughout(Duration.ofSeconds(6), () -> assertThat(known).isEmpty());
      mayConnect.complete(null);

      eventually(() -> assertThat(known).containsExactly(Set.of("east", "local")));
    }
  }

  @Test
  void nothingIsPrunedWhileASecretIsBecomingACluster() throws IOException {
    try (App app = start(LOCAL.connection(ns))) {
      startOwner(app);
      beginToAddEast();

      assertPruningWaitsFor(() -> mayConnect.complete(null));
    }
  }

  @Test
  void nothingIsPrunedWhileTheSecretsAreStale() throws IOException {
    String user = LOCAL.user();
    LOCAL.grant(user, ns, "configmaps", "*");
    Runnable revoke = LOCAL.grant(user, ns, "secrets", "list", "watch");
    mayConnect.complete(null);
    try (App app = start(LOCAL.connection(LOCAL.port(), user, ns))) {
      startOwner(app);
      revoke.run();
      Waits.awaitProblem(
          app.getBean(Engine.class).find("cluster-secrets").orElseThrow().members().get(0),
          "May not");
      LOCAL.put(Samples.clusterSecret(ns, "east", kubeconfig("admin")));

      assertPruningWaitsFor(() -> LOCAL.grant(user, ns, "secrets", "list", "watch"));
    }
  }
}
