package io.github.kubeinformer.test.shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import io.fabric8.kubernetes.api.model.rbac.ClusterRole;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.Informers;
import io.github.kubeinformer.test.InformerTest;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;

/** The slice's own tests, unchanged, on a real server. */
@InformerTest(value = Ledger.class, realServer = true)
class RealSliceIT extends SliceTest {
  @Override
  int rounds() {
    return 5;
  }

  @Test
  void serverIsARealOneOnLoopback() {
    assertThat(cluster.client().getKubernetesVersion().getMajor()).isEqualTo("1");
    assertThat(cluster.client().getMasterUrl().getHost()).isEqualTo("127.0.0.1");
  }

  /** Among them are the resources that etcd does not keep under their names. */
  @RepeatedTest(2)
  void whatAClientOfTheTestsOwnWroteGoesAfterTheTest() {
    String manifest =
        """
        {apiVersion: v1, kind: List, items: [
          {apiVersion: v1, kind: ServiceAccount, metadata: {name: a}},
          {apiVersion: v1, kind: Node, metadata: {name: a}},
          {apiVersion: v1, kind: Endpoints, metadata: {name: b}},
          {apiVersion: v1, kind: Service, metadata: {name: a}, spec: {ports: [{port: 80}]}},
          {apiVersion: networking.k8s.io/v1, kind: Ingress, metadata: {name: a},
            spec: {rules: [{host: a.test}]}},
          {apiVersion: v1, kind: ReplicationController, metadata: {name: a}, spec: {template: {
            metadata: {labels: {a: b}}, spec: {containers: [{name: a, image: a}]}}}}]}
        """;
    try (KubernetesClient own =
        new KubernetesClientBuilder().withConfig(cluster.client().getConfiguration()).build()) {
      assertThat(own.resourceList(Requests.json(manifest).toString()).create()).hasSize(6);
    }
  }

  @Test
  void deletionOfOneOfTheServersOwnObjectsIsWaitedFor(@Autowired Informers informers) {
    try (var roles =
        informers.open(InformerSpec.of(ClusterRole.class).withNames("system:heapster"))) {
      cluster.awaitIdle();
      cluster.delete(roles.list().get(0));
      assertThat(roles.keys()).isEmpty();
    }
  }

  @Test
  void refusalNamesTheFieldAndNotItsValue() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> cluster.apply(Ledger.configMap("a", "no spaces", "hunter2")))
        .withMessageContaining("ConfigMap 'shop/a'")
        .withMessageContaining("data[no spaces]")
        .withMessageNotContaining("hunter2");
  }
}
