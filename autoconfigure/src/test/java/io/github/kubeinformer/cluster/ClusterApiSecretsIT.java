package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Samples.kubeconfig;
import static io.github.kubeinformer.testing.Waits.eventually;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Secret;
import io.github.kubeinformer.InformerClusters;
import io.github.kubeinformer.internal.engine.Engine;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.SideBySide;
import io.github.kubeinformer.testing.Waits;
import java.io.IOException;
import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/**
 * The Secrets of a management cluster, shaped as Cluster API's provider contracts describe them.
 */
@SideBySide
class ClusterApiSecretsIT extends FleetCase {
  private static final String LABEL = "cluster.x-k8s.io/cluster-name";
  private static final String PRIVATE = "privatetext";

  private final String blue = LOCAL.namespace(Map.of("fleet-of", ns));
  private final String green = LOCAL.namespace(Map.of("fleet-of", ns));

  /** Is this test's own, so that it can watch all namespaces of a shared server. */
  private final String prod = "prod-" + ns;

  ClusterApiSecretsIT() throws IOException {
    EAST.put(ns, "there", "1");
    LOCAL.put(ns, "here", "1");
  }

  private Secret secret(String namespace, String suffix, String key, String value) {
    Secret secret =
        Samples.labelled(Samples.secret(namespace, prod + suffix, key, value), Map.of(LABEL, prod));
    secret.setType("cluster.x-k8s.io/secret");
    return secret;
  }

  private void provision(String namespace, String kubeconfig) {
    LOCAL.put(secret(namespace, "-kubeconfig", "value", kubeconfig));
    // The managed providers add this one, for people.
    LOCAL.put(secret(namespace, "-user-kubeconfig", "value", PRIVATE));
    LOCAL.put(secret(namespace, "-md-0-x7k2p", "value", "#cloud-config " + PRIVATE));
    Stream.of("-etcd", "-proxy", "-sa")
        .forEach(suffix -> LOCAL.put(secret(namespace, suffix, "tls.key", PRIVATE)));
    // An authority that its owner brought with kubectl apply has its key in an annotation too.
    Secret authority = secret(namespace, "-ca", "tls.key", PRIVATE);
    authority
        .getMetadata()
        .setAnnotations(Map.of("kubectl.kubernetes.io/last-applied-configuration", PRIVATE));
    LOCAL.put(authority);
  }

  private App start(String scope) {
    return new App(
            settings(
                "informers.cluster-secrets.label-selector=" + LABEL + "=" + prod,
                "informers.cluster-secrets." + scope,
                "informers.watch.configmaps.all-clusters=true"))
        .with(Seen.class);
  }

  private String clusterIn(String namespace) {
    return namespace + "_" + prod + "-kubeconfig";
  }

  @ParameterizedTest
  @ValueSource(strings = {"namespaces", "all-namespaces", "namespace-selector"})
  void onlyKubeconfigsAreTakenAndEqualNamesStayApart(String scope) throws IOException {
    provision(blue, kubeconfig("admin"));
    String value =
        Map.of(
                "namespaces",
                blue + ", " + green,
                "all-namespaces",
                "true",
                "namespace-selector",
                "fleet-of=" + ns)
            .get(scope);

    try (App app = start(scope + "=" + value)) {
      Seen seen = app.getBean(Seen.class);
      eventually(
          () ->
              assertThat(seen.whole)
                  .isEqualTo(Map.of("local", List.of("here"), clusterIn(blue), List.of("there"))));

      provision(green, LOCAL.inlineKubeconfig(LOCAL.port(), "admin", ns));
      eventually(
          () ->
              assertThat(seen.whole)
                  .containsEntry(clusterIn(blue), List.of("there"))
                  .containsEntry(clusterIn(green), List.of("here")));

      // The deletion comes after all that was written, so the cache has met each Secret by then.
      LOCAL.admin.secrets().inNamespace(green).withName(prod + "-kubeconfig").delete();
      eventually(() -> assertThat(seen.whole).containsOnlyKeys("local", clusterIn(blue)));
      assertThat(app.getBean(Engine.class).clusters().refusals()).isEmpty();
      assertThat(cachedJson(app))
          .contains(encoded(kubeconfig("admin")))
          .doesNotContain(PRIVATE, encoded(PRIVATE), encoded("#cloud-config " + PRIVATE));
    }
  }

  @Test
  void clusterInTheOwnNamespaceKeepsItsNameAndOthersGoWithTheirLabels() throws IOException {
    LOCAL.label(ns, Map.of("fleet-of", ns));
    for (String namespace : List.of(ns, blue, green)) {
      LOCAL.put(secret(namespace, "-kubeconfig", "value", kubeconfig("admin")));
    }

    try (App app = start("namespace-selector=fleet-of=" + ns)) {
      InformerClusters clusters = app.getBean(InformerClusters.class);
      Waits.join(fleet(app).whenSynced());
      assertThat(clusters.names())
          .containsExactlyInAnyOrder(
              "local", prod + "-kubeconfig", clusterIn(blue), clusterIn(green));

      LOCAL.label(blue, Map.of());

      eventually(
          () ->
              assertThat(clusters.names())
                  .containsExactlyInAnyOrder("local", prod + "-kubeconfig", clusterIn(green)));
    }
  }

  @Test
  void refusalsOfEqualNamesStayApart() {
    Stream.of(blue, green)
        .forEach(namespace -> LOCAL.put(secret(namespace, "-kubeconfig", "other", "")));

    try (App app = start("all-namespaces=true")) {
      Waits.join(fleet(app).whenSynced());

      assertThat(app.getBean(Engine.class).clusters().refusals())
          .containsOnlyKeys(clusterIn(blue), clusterIn(green));
    }
  }

  @Test
  void secretThatIsPickedByAnotherLabelMayHaveAnyName() throws IOException {
    LOCAL.put(
        Samples.labelled(
            secret(ns, "-inventory", "value", kubeconfig("admin")),
            Map.of(LABEL, prod, "cluster", "")));

    try (App app = App.start(settings("informers.cluster-secrets.label-selector=cluster"))) {
      eventually(
          () ->
              assertThat(app.getBean(InformerClusters.class).names())
                  .contains(prod + "-inventory"));
    }
  }

  private static String encoded(String text) {
    return Base64.getEncoder().encodeToString(text.getBytes(UTF_8));
  }

  private static String cachedJson(App app) {
    return app.getBean(Engine.class).caches().stream()
        .flatMap(informer -> informer.lifecycle().watches().stream())
        .flatMap(watch -> watch.store().snapshot().stream())
        .map(object -> new String(object.json(), UTF_8))
        .collect(Collectors.joining());
  }
}
