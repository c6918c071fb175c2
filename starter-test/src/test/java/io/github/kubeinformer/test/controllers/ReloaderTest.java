package io.github.kubeinformer.test.controllers;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.test.EmbeddedCluster;
import io.github.kubeinformer.test.FaultTest;
import io.github.kubeinformer.test.InformerTest;
import io.github.kubeinformer.test.Wiretap;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.annotation.Autowired;

@InformerTest(
    value = Reloader.class,
    properties = {
      "spring.config.name=controller",
      "informers.watch.deployments.resource=deployments.apps",
      "informers.watch.configmaps="
    },
    roles = {"controllers/common.roles.yaml", "controllers/reloader.roles.yaml"})
class ReloaderTest {

  @Autowired EmbeddedCluster cluster;
  @Autowired Informer<Deployment> deployments;

  private void deploy(String name, String annotations) {
    cluster.applyManifest(
        """
        apiVersion: apps/v1
        kind: Deployment
        metadata: {name: %s, annotations: {%s}}
        spec:
          selector: {matchLabels: {app: web}}
          template:
            metadata: {labels: {app: web}}
            spec: {containers: [{name: web, image: web}]}
        """
            .formatted(name, annotations));
  }

  private void setColor(String color) {
    cluster.applyManifest(
        "apiVersion: v1\nkind: ConfigMap\nmetadata: {name: theme}\ndata: {color: %s}"
            .formatted(color));
  }

  private long rolloutsOf(String name) {
    return deployments.get("shop", name).orElseThrow().getMetadata().getGeneration();
  }

  @FaultTest
  void rollsOutOnceForEachChange() {
    deploy("cart", Reloader.FOLLOWS + ": theme");
    deploy("other", "");
    setColor("red");
    setColor("blue");

    assertThat(rolloutsOf("cart")).isEqualTo(3);
    assertThat(rolloutsOf("other")).isEqualTo(1);
  }

  @Test
  void sendsNoWriteOnceConverged(@Autowired BeanFactory beans) {
    try (Wiretap wire = new Wiretap(beans)) {
      setColor("red");
      deploy("cart", Reloader.FOLLOWS + ": theme");
      deploy("other", "");

      assertThat(wire.take()).containsExactly("patch deployments/cart");
      assertThat(wire.ofRestart()).isEmpty();
    }
  }
}
