package io.github.kubeinformer.test.shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ServiceAccount;
import io.fabric8.kubernetes.api.model.ServiceAccountBuilder;
import io.fabric8.kubernetes.api.model.coordination.v1.Lease;
import io.github.kubeinformer.DerivedView;
import io.github.kubeinformer.InformerFleet;
import io.github.kubeinformer.InformerHandler;
import io.github.kubeinformer.InformerLeadership;
import io.github.kubeinformer.InformerReconciler;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.test.EmbeddedCluster;
import io.github.kubeinformer.test.InformerTest;
import java.io.IOException;
import java.net.InetAddress;
import java.net.InetSocketAddress;
import java.nio.channels.ServerSocketChannel;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.util.Assert;

@InformerTest(
    value = FleetSliceTest.Inventory.class,
    properties = {
      "informers.clusters.east.kubeconfig=/nowhere/east.yaml",
      "informers.clusters.east.namespace=far",
      "informers.clusters[eu.north].kubeconfig=/nowhere/north.yaml",
      "informers.clusters[eu.north].namespace=cold",
      "informers.cluster-secrets.label-selector=cluster",
      "informers.watch.accounts.resource=serviceaccounts",
      "informers.watch.accounts.all-clusters=true"
    })
class FleetSliceTest {
  @Autowired EmbeddedCluster cluster;
  @Autowired Inventory inventory;
  @Autowired InformerFleet<ServiceAccount> accounts;

  static class Inventory {
    volatile Map<String, List<ServiceAccount>> all;

    @InformerHandler
    void changed(Map<String, List<ServiceAccount>> byCluster) {
      all = byCluster;
    }

    @InformerReconciler(leaderOnly = false)
    void check(ServiceAccount account) {
      Assert.state(!account.getMetadata().getName().equals("bad"), "failing on purpose");
    }

    List<String> keys() {
      return all.entrySet().stream()
          .flatMap(
              one ->
                  one.getValue().stream()
                      .map(account -> one.getKey() + " " + ResourceKey.of(account).name()))
          .toList();
    }
  }

  private static ServiceAccount account(String name) {
    return new ServiceAccountBuilder().withNewMetadata().withName(name).endMetadata().build();
  }

  @BeforeEach
  void eachClusterBeginsEmpty() {
    assertThat(inventory.all)
        .isEqualTo(Map.of("east", List.of(), "eu.north", List.of(), "local", List.of()));
  }

  @Test
  void namedClusterHasAServerOfItsOwn() {
    cluster.apply(account("here"));
    cluster.in("east").apply(account("bad"));

    assertThat(inventory.keys()).containsExactly("east bad", "local here");
    assertThat(accounts.in("east").get("far", "bad")).isPresent();
    assertThatThrownBy(cluster::assertNothingFailing)
        .hasMessageContaining("'far/bad' in cluster 'east'");
  }

  @Test
  void derivedViewSpansTheFleetAndFollowsItsClusters() {
    try (DerivedView<String, String> places =
        accounts.derive(
            "places",
            (account, out) -> out.accept(account.getMetadata().getName(), out.cluster()))) {
      cluster.in("west").apply(account("a"));
      cluster.in("east").apply(account("a"));
      assertThat(places.getAll("a")).containsExactly("east");

      HasMetadata west =
          cluster
              .applyManifest(
                  """
                  apiVersion: v1
                  kind: Secret
                  metadata: {name: west, labels: {cluster: west}}
                  stringData:
                    kubeconfig: |
                      current-context: x
                      contexts: [{name: x, context: {cluster: c}}]
                      clusters: [{name: c, cluster: {server: "http://127.0.0.1:1"}}]
                  """)
              .get(0);
      assertThat(places.getAll("a")).containsExactlyInAnyOrder("east", "west");
      cluster.delete(west);
      assertThat(places.getAll("a")).containsExactly("east");
    }
  }

  @Test
  void clusterWithADotInItsNameHasItsOwnNamespaceToo() {
    assertThat(cluster.in("eu.north").apply(account("a")).getMetadata().getNamespace())
        .isEqualTo("cold");
  }

  @RepeatedTest(2)
  void leaseLikeTheApplicationsOwnDoesNotStayInAnotherCluster(
      @Autowired InformerLeadership leadership) {
    leadership.isLeader();
    cluster.awaitIdle();
    Lease own = cluster.client().leases().withName("shop").require();
    assertThat(cluster.in("east").client().leases().inAnyNamespace().list().getItems()).isEmpty();
    cluster.in("east").apply(own);
  }

  @Test
  void nameThatNoClusterCanHaveIsRefused() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> cluster.in("far east"))
        .withMessageContaining("'far east' cannot be a cluster's name");
  }

  @Test
  void serverThatASecretNamesIsNeverReached() throws IOException {
    try (ServerSocketChannel named =
        ServerSocketChannel.open()
            .bind(new InetSocketAddress(InetAddress.getLoopbackAddress(), 0))) {
      named.configureBlocking(false);
      cluster.in("west").apply(account("there"));

      cluster.applyManifest(
          """
          apiVersion: v1
          kind: Secret
          metadata: {name: west, labels: {cluster: west}}
          stringData:
            kubeconfig: |
              current-context: x
              contexts: [{name: x, context: {cluster: c}}]
              clusters: [{name: c, cluster: {server: "http://127.0.0.1:%d"}}]
          """
              .formatted(named.socket().getLocalPort()));

      assertThat(inventory.keys()).containsExactly("west there");
      assertThat(named.accept()).isNull();
    }
  }
}
