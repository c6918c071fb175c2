package io.github.kubeinformer.sample;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.kubeinformer.test.EmbeddedCluster;
import io.github.kubeinformer.test.InformerTest;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;

@InformerTest(ConfigRestarter.class)
class ConfigRestarterTest {
  static final String DEPLOYMENT =
      """
      apiVersion: apps/v1
      kind: Deployment
      metadata:
        name: %s
        annotations: {sample.kubeinformer.github.io/restart-on-config-change: "%s"}
      spec:
        selector: {matchLabels: {app: cart}}
        template:
          metadata: {labels: {app: cart}}
          spec:
            containers: [{name: app, image: cart}]
            volumes: [{name: config, configMap: {name: cart}}]
      """;

  static final String CONFIG =
      """
      apiVersion: v1
      kind: ConfigMap
      metadata: {name: cart, labels: {revision: "%d"}}
      data: {offer: %s}
      """;

  @Autowired EmbeddedCluster cluster;

  private long generation(String name) {
    return cluster.client().apps().deployments().withName(name).get().getMetadata().getGeneration();
  }

  @Test
  void restartsOnlyWhatOptsInAndOnlyWhenTheContentDiffers() {
    cluster.applyManifest(DEPLOYMENT.formatted("in", true));
    cluster.applyManifest(DEPLOYMENT.formatted("out", false));
    assertThat(generation("in")).as("with its ConfigMap missing").isEqualTo(1);
    cluster.applyManifest(CONFIG.formatted(1, "socks"));
    assertThat(generation("in")).isEqualTo(2);
    cluster.applyManifest(CONFIG.formatted(2, "socks"));
    assertThat(generation("in")).isEqualTo(2);
    cluster.applyManifest(CONFIG.formatted(3, "hats"));
    assertThat(generation("in")).isEqualTo(3);
    assertThat(generation("out")).isEqualTo(1);
  }
}
