package io.github.kubeinformer.sample;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.kubeinformer.test.AutoConfigureEmbeddedCluster;
import io.github.kubeinformer.test.EmbeddedCluster;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.webmvc.test.autoconfigure.WebMvcTest;
import org.springframework.test.web.servlet.assertj.MockMvcTester;

@WebMvcTest(PodTracker.class)
@AutoConfigureEmbeddedCluster
class WebSliceTest {
  @Test
  void controllerReadsTheEmbeddedCluster(
      @Autowired EmbeddedCluster cluster, @Autowired MockMvcTester mvc) {
    cluster.applyManifest(
        """
        apiVersion: v1
        kind: Pod
        metadata: {name: cart, namespace: shop}
        spec: {nodeName: node-7, containers: [{name: a, image: a}]}
        """);

    assertThat(mvc.get().uri("/nodes/node-7/pods")).hasStatusOk().bodyText().contains("cart");
  }
}
