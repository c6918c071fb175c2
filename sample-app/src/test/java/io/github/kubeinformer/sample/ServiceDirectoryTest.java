package io.github.kubeinformer.sample;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMetaBuilder;
import io.github.kubeinformer.test.EmbeddedCluster;
import io.github.kubeinformer.test.InformerTest;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.core.io.FileSystemResource;

@InformerTest(ServiceDirectory.class)
class ServiceDirectoryTest {
  static final String CART =
      """
      apiVersion: v1
      kind: Service
      metadata: {name: cart}
      spec: {clusterIP: None}
      ---
      apiVersion: discovery.k8s.io/v1
      kind: EndpointSlice
      metadata: {name: cart-1, labels: {kubernetes.io/service-name: cart}}
      addressType: IPv4
      endpoints:
        - {addresses: [192.0.2.1], conditions: {ready: true}}
        - {addresses: [192.0.2.2], conditions: {ready: false}}
        - {addresses: [192.0.2.3]}
      """;

  @Autowired EmbeddedCluster cluster;
  @Autowired ServiceDirectory directory;

  @Test
  void servesTheReadyAddressesOfAServiceWhileItExists() {
    HasMetadata service = cluster.applyManifest(CART).get(0);
    assertThat(directory.addresses("default", "cart").getBody())
        .containsExactly("192.0.2.1", "192.0.2.3");
    assertThat(directory.addresses("other", "cart").getStatusCode().value()).isEqualTo(404);
    cluster.delete(service);
    assertThat(directory.services()).isEmpty();
  }

  @Test
  void drainsApplyWhileTheirCrdIsInstalled() {
    cluster.applyManifest(CART);
    HasMetadata crd = cluster.applyManifest(new FileSystemResource("drains.yaml")).get(0);
    Drain drain = new Drain();
    drain.setMetadata(new ObjectMetaBuilder().withName("maintenance").build());
    drain.setSpec(new Drain.Spec(List.of("192.0.2.1")));
    cluster.apply(drain);
    assertThat(directory.services().get("default/cart")).containsExactly("192.0.2.3");
    cluster.delete(crd);
    assertThat(directory.services().get("default/cart")).hasSize(2);
  }
}
