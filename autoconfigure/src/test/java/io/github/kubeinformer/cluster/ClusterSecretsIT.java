package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Samples.kubeconfig;
import static io.github.kubeinformer.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.authentication.SelfSubjectReview;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.github.kubeinformer.DerivedView;
import io.github.kubeinformer.InformerClusters;
import io.github.kubeinformer.InformerFleet;
import io.github.kubeinformer.InformerNotSyncedException;
import io.github.kubeinformer.internal.engine.Engine;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.RealCluster;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.SideBySide;
import io.github.kubeinformer.testing.Waits;
import java.io.IOException;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;

/** Clusters that come and go with Secrets. */
@SideBySide
class ClusterSecretsIT extends FleetCase {
  private static final String PRIVATE = "privatetext";

  private final List<String> settings =
      settings(
          "informers.cluster-secrets.label-selector=cluster",
          "informers.watch.configmaps.all-clusters=true");

  ClusterSecretsIT() throws IOException {
    EAST.put(ns, "a", "there");
  }

  private void put(String name, String kubeconfig) {
    LOCAL.put(Samples.clusterSecret(ns, name, kubeconfig));
  }

  private static Map<String, String> refusals(App app) {
    return app.getBean(Engine.class).clusters().refusals();
  }

  @Test
  void refusedListOfClustersFailsOnlyTheCallsOfAViewThatNeedIt() {
    String user = LOCAL.user();
    LOCAL.grant(user, ns, "configmaps", "list", "watch");
    LOCAL.grant(user, ns, "serviceaccounts", "list", "watch");
    Stream.of("far", "near").forEach(name -> LOCAL.put(Samples.account(ns, name)));
    try (App app =
        App.start(
            LOCAL.connection(LOCAL.port(), user, ns),
            "informers.cluster-secrets.label-selector=cluster",
            "informers.watch.configmaps.all-clusters=true",
            "informers.watch.serviceaccounts=")) {
      DerivedView<String, Integer> view =
          app.synced("serviceaccounts")
              .derive(
                  "reach",
                  (account, out) -> {
                    String name = account.getMetadata().getName();
                    out.accept(name, name.equals("far") ? fleet(app).clusters().size() : 1);
                  });

      Waits.join(view.whenSynced());

      assertThat(view.keySet()).containsExactly("near");
    }
  }

  @Test
  void clusterIsAddedHasItsTokenRotatedIsMovedAndIsRemoved() throws IOException {
    String before = EAST.user();
    String after = EAST.user();
    Runnable revoke = EAST.grant(before, ns, "configmaps", "list", "watch");
    EAST.grant(after, ns, "configmaps", "list", "watch");
    try (App app = new App(settings).with(Seen.class)) {
      Seen seen = app.getBean(Seen.class);
      InformerClusters clusters = app.getBean(InformerClusters.class);
      eventually(() -> assertThat(seen.whole).containsOnlyKeys("local"));

      put("east", kubeconfig(before));
      seen.await("ADDED east a there SCOPE_CHANGE");
      eventually(() -> assertThat(seen.whole).containsEntry("east", List.of("a")));
      CachedInformer<?> east = (CachedInformer<?>) fleet(app).in("east");

      put("east", kubeconfig(after));
      eventually(
          () ->
              assertThat(
                      clusters
                          .client("east")
                          .raw(
                              "/apis/authentication.k8s.io/v1/selfsubjectreviews",
                              "POST",
                              new SelfSubjectReview()))
                  .contains("\"" + after + "\""));
      revoke.run();
      put(
          "east",
          Samples.kubeconfig("server: '" + RealCluster.url(relay.port()) + "'", "token: \"a\\nb\"")
              .replace("user: u}", "user: u, namespace: " + ns + "}"));
      eventually(() -> assertThat(refusals(app)).containsOnlyKeys("east"));
      Waits.throughout(Duration.ofSeconds(12), () -> assertThat(seen.events).isEmpty());
      EAST.put(ns, "a", "later");
      seen.await("UPDATED east a later WATCH");
      assertThat(east.lifecycle().figures().traffic().lists()).isOne();

      LOCAL.put(ns, "b", "here");
      seen.await("ADDED local b here WATCH");
      put("east", LOCAL.inlineKubeconfig(LOCAL.port(), "admin", ns));
      seen.await("DELETED east a later SCOPE_CHANGE", "ADDED east b here SCOPE_CHANGE");
      eventually(() -> assertThat(relay.connections()).isZero());

      KubernetesClient client = clusters.client("east");
      LOCAL.admin.secrets().inNamespace(ns).withName("east").delete();
      seen.await("DELETED east b here SCOPE_CHANGE");
      eventually(() -> assertThat(seen.whole).containsOnlyKeys("local"));
      eventually(() -> assertThat(client.getHttpClient().isClosed()).isTrue());
      assertThat(refusals(app)).isEmpty();
    }
  }

  @Test
  void noHandlerIsCalledUntilTheSecretsAreListed() throws IOException {
    String user = LOCAL.user();
    LOCAL.grant(user, ns, "configmaps", "list", "watch");
    LOCAL.put(ns, "a", "1");
    put("east", kubeconfig("admin"));
    try (App app =
        App.start(
            LOCAL.connection(LOCAL.port(), user, ns),
            "informers.cluster-secrets.label-selector=cluster",
            "informers.watch.configmaps=")) {
      InformerClusters clusters = app.getBean(InformerClusters.class);
      List<Set<String>> known = new CopyOnWriteArrayList<>();
      app.synced("configmaps").subscribe(event -> known.add(clusters.names()));
      Waits.awaitProblem(
          app.getBean(Engine.class).find("cluster-secrets").orElseThrow().members().get(0),
          "May not list");
      assertThatThrownBy(() -> clusters.client("east"))
          .isInstanceOf(InformerNotSyncedException.class);

      LOCAL.grant(user, ns, "secrets", "list", "watch");

      eventually(() -> assertThat(known).containsExactly(Set.of("east", "local")));
    }
  }

  @Test
  void firstSyncCoversEachSecretThatIsThereOnceUnderAnyOfTheKeys() throws IOException {
    String text = kubeconfig("admin").replace("user: u", "user: u, note: a").replace("\n", "\r\n");
    for (String key : List.of("kubeconfig", "value", "value.yaml")) {
      LOCAL.put(
          Samples.labelled(Samples.secret(ns, key, key, "\ufeff" + text), Map.of("cluster", "")));
    }
    try (App app = App.start(settings)) {
      InformerFleet<ConfigMap> fleet = fleet(app);
      Waits.join(fleet.whenSynced());

      assertThat(fleet.clusters()).containsExactly("kubeconfig", "local", "value", "value.yaml");
      eventually(
          () ->
              assertThat(
                      fleet.clusters().stream()
                          .mapToInt(name -> fleet.in(name).status().objectCount())
                          .sum())
                  .isEqualTo(3));
      assertThat(logs.with("Secret '" + ns + "/")).as("one warning of the note each").hasSize(3);
    }
  }

  @Test
  void badSecretHarmsOnlyItselfRunsAndReadsNothingAndIsNeverQuoted() throws Exception {
    Path marker = folder.resolve("marker");
    // Whatever opened this to read it would wait for ever, and no refusal would come.
    Path pipe = folder.resolve("pipe");
    assertThat(new ProcessBuilder("mkfifo", pipe.toString()).start().waitFor()).isZero();
    String server = "server: '" + RealCluster.url(relay.port()) + "'";
    String touch = "command: touch, args: ['" + marker + "']";
    Map<String, List<String>> bad =
        Map.ofEntries(
            Map.entry(
                "exec",
                List.of(
                    "the field 'exec'",
                    Samples.kubeconfig(
                        server,
                        "exec: {apiVersion: client.authentication.k8s.io/v1, interactiveMode:"
                            + " Never, "
                            + touch
                            + "}"))),
            Map.entry(
                "merged",
                List.of(
                    "the field 'exec'",
                    "x: &x {exec: {" + touch + "}}\n" + Samples.kubeconfig(server, "<<: *x"))),
            Map.entry(
                "provider",
                List.of(
                    "the field 'auth-provider'",
                    Samples.kubeconfig(
                        server,
                        "auth-provider: {name: gcp, config: {cmd-path: touch, cmd-args: '"
                            + marker
                            + "'}}"))),
            Map.entry(
                "token",
                List.of("the field 'tokenFile'", Samples.kubeconfig(server, "tokenFile: " + pipe))),
            Map.entry(
                "certificate",
                List.of(
                    "the field 'client-certificate'",
                    Samples.kubeconfig(server, "client-certificate: " + pipe))),
            Map.entry(
                "key",
                List.of(
                    "the field 'client-key'", Samples.kubeconfig(server, "client-key: " + pipe))),
            Map.entry(
                "authority",
                List.of(
                    "the field 'certificate-authority'",
                    Samples.kubeconfig(server + ", certificate-authority: " + pipe, ""))),
            Map.entry(
                "slip",
                List.of(
                    "an unknown field,", Samples.kubeconfig(server, "token:" + PRIVATE + ": x"))),
            Map.entry(
                "garbled",
                List.of(
                    "certificate-authority",
                    Samples.kubeconfig(server + ", certificate-authority-data: " + PRIVATE, ""))),
            Map.entry("malformed", List.of("not valid YAML", "a: [" + PRIVATE)),
            Map.entry("context", List.of("no context of that name", "current-context: " + PRIVATE)),
            Map.entry(
                "large",
                List.of(
                    "over 128 KiB", "# " + PRIVATE.repeat(20_000) + "\n" + kubeconfig("admin"))),
            Map.entry("local", List.of("name of another cluster", kubeconfig("admin"))));
    bad.forEach((name, row) -> put(name, row.get(1)));
    LOCAL.put(
        Samples.labelled(Samples.secret(ns, "empty", "other", PRIVATE), Map.of("cluster", "")));
    put("good", kubeconfig("admin"));

    try (App app = new App(settings).with(Seen.class)) {
      eventually(
          () ->
              assertThat(app.getBean(Seen.class).whole)
                  .isEqualTo(Map.of("good", List.of("a"), "local", List.of())));

      assertThat(refusals(app))
          .hasSize(bad.size() + 1)
          .hasEntrySatisfying("empty", why -> assertThat(why).contains("has no kubeconfig"));
      bad.forEach(
          (name, row) ->
              assertThat(refusals(app).get(name))
                  .contains("Secret '" + ns + "/" + name + "'", row.get(0)));
      assertThat(logs.with("Secret '" + ns + "/")).hasSize(bad.size() + 1);
      assertThat(logs.with(PRIVATE)).isEmpty();
      assertThat(logs.with(folder.toString())).isEmpty();
      assertThat(marker).doesNotExist();
    }
  }
}
