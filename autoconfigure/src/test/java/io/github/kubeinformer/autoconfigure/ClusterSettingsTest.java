package io.github.kubeinformer.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.tuple;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.Config;
import io.github.kubeinformer.InformerHandler;
import io.github.kubeinformer.internal.client.resource.Placement;
import io.github.kubeinformer.internal.client.resource.Scope;
import io.github.kubeinformer.internal.engine.ClusterSecrets;
import io.github.kubeinformer.internal.informer.Definition;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.SystemProperties;
import java.io.IOException;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.Set;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ClusterSettingsTest {
  private static final String EAST = "informers.clusters.us-east.master-url: https://127.0.0.1:1\n";

  @TempDir Path folder;

  private static Settings read(String yaml, Map<String, Object> variables) {
    return Settings.read(SettingsTest.environment("# a: b\n" + yaml, variables));
  }

  @ParameterizedTest
  @ValueSource(strings = {"[local, us-east]", "' US_EAST ,local, local'", "[usEast, Local]"})
  void spellingOfClustersMakesNoDifference(String clusters) {
    assertThat(
            read(EAST + "informers.watch.pods.clusters: " + clusters, Map.of())
                .informers()
                .get(0)
                .placement())
        .isEqualTo(new Placement.Some(Set.of("local", "us-east")));
  }

  @Test
  void environmentVariablesNameClustersAndAnInformerMayStillEndLikeAKey() {
    Settings settings =
        read(
            "informers.watch.capi-clusters.resource: pods",
            Map.of(
                "INFORMERS_CLUSTERS_US_EAST_MASTER_URL",
                "https://127.0.0.1:1",
                "INFORMERS_CLUSTER_SECRETS_LABEL_SELECTOR",
                "a",
                "INFORMERS_CLUSTER_SECRETS_NAMESPACES",
                " y, x ",
                "INFORMERS_WATCH_PODS_ALL_CLUSTERS",
                "true",
                "INFORMERS_WATCH_NODES_CLUSTER",
                "us-east",
                "INFORMERS_WATCH_CAPI_CLUSTERS",
                "",
                "INFORMERS_WATCH_MY_CLUSTER_RESOURCE",
                "pods",
                "INFORMERS_WATCH_DNS_NAMES_RESOURCE",
                "pods"));

    Placement own = new Placement.One("local");
    assertThat(settings.informers())
        .extracting(Definition::name, Definition::placement)
        .containsExactlyInAnyOrder(
            tuple("pods", new Placement.All()),
            tuple("nodes", new Placement.One("us-east")),
            tuple("capi-clusters", own),
            tuple("my-cluster", own),
            tuple("dns-names", own));
    assertThat(settings.clusters().secrets().orElseThrow())
        .returns("a", choice -> choice.labels().toString())
        .returns(Scope.fixed(List.of("x", "y")), ClusterSecrets.Choice::scope);
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '`',
      textBlock =
          """
          watch.pods.cluster: us-eats | watch.pods.cluster: There is no cluster 'us-eats'. Did you mean 'us-east'?
          watch.pods.clusters: [local, west] | name it under informers.clusters
          watch.pods.clusters: '*' | set all-clusters: true
          watch.pods: {cluster: local, all-clusters: true} | Keep one of cluster, clusters and all-clusters
          watch.pods: {cluster: local, clusters: [local]} | contradict each other
          clusters.local.context: x | Set that up under informers.client
          clusters.west.namespace: x | Set its kubeconfig, context or master-url
          clusters.west.contxt: x | Did you mean 'context'?
          clusters: [west] | is a map from names to clusters
          cluster-secrets.namespaces: a                     | Set informers.cluster-secrets.label-selector
          cluster-secrets: {label-selector: a, namespaces: '*'} | set all-namespaces: true
          cluster-secrets: {label-selector: a, namespaces: a, all-namespaces: true} | contradict each other
          cluster-secrets.label-selector: a b | informers.cluster-secrets.label-selector
          """)
  void mistakeStopsStartUpWithItsCure(String setting, String words) {
    assertThatThrownBy(() -> read(EAST + "informers." + setting, Map.of()))
        .hasMessageContaining(words);
  }

  @Test
  void informerMayBeCalledClusterSecretsOnlyIfNoSecretsAreClusters() {
    String informer = "informers.watch.cluster-secrets.resource: secrets\n";

    assertThat(read(informer, Map.of()).informers()).hasSize(1);
    assertThatThrownBy(
            () -> read(informer + "informers.cluster-secrets.label-selector: a", Map.of()))
        .hasMessageContainingAll("informers.watch.cluster-secrets", "Choose another name");
  }

  @Test
  void contextAloneIsOneOfTheApplicationsKubeconfigAndNoOverrideOfItsOwnApplies()
      throws IOException {
    Path file =
        Files.writeString(
            folder.resolve("config"),
            Samples.kubeconfig("server: 'https://127.0.0.1:2'", "token: its"));
    Settings named =
        read(
            "informers: {client: {kubeconfig: '%s', token: own}, clusters.west.context: x}"
                .formatted(file),
            Map.of());
    Settings ambient = read("informers.clusters.west.context: x", Map.of());

    try (SystemProperties set =
        new SystemProperties(
            Map.of(
                "kubeconfig",
                file.toString(),
                "kubernetes.auth.tryKubeConfig",
                "true",
                "kubernetes.master",
                "https://127.0.0.1:3",
                "kubernetes.auth.token",
                "own"))) {
      assertThat(List.of(named, ambient))
          .map(
              settings ->
                  ClientConfig.ofCluster(
                          settings.clusters().named().get("west"), settings.client(), name -> null)
                      .config())
          .extracting(Config::getMasterUrl, Config::getAutoOAuthToken, Config::getOauthToken)
          .containsOnly(tuple("https://127.0.0.1:2/", "its", null));
    }
  }

  static class Flat {
    @InformerHandler
    void all(List<Pod> all) {}
  }

  @Test
  void wholeSetOfAFleetIsAMap() {
    assertThatThrownBy(
            () ->
                new App(
                        List.of("informers.client.master-url=http://127.0.0.1:1"),
                        "informers.watch.pods.all-clusters=true")
                    .with(Flat.class))
        .hasMessageContainingAll("Flat.all", "Take Map<String, List<Pod>>");
  }
}
