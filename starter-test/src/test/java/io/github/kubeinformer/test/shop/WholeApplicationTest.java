package io.github.kubeinformer.test.shop;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.github.kubeinformer.test.AutoConfigureEmbeddedCluster;
import io.github.kubeinformer.test.EmbeddedCluster;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.test.context.SpringBootTest;

@SpringBootTest
@AutoConfigureEmbeddedCluster
class WholeApplicationTest {
  @Autowired EmbeddedCluster cluster;

  @Test
  void everyClientIsReplacedAndKeepsItsQualifiers(
      @Autowired KubernetesClient primary,
      @Autowired @Qualifier("audit") KubernetesClient audit,
      @Autowired Ledger ledger) {
    assertThat(primary).isNotSameAs(audit);
    assertThat(List.of(primary.getMasterUrl(), audit.getMasterUrl()))
        .containsOnly(cluster.client().getMasterUrl());
    audit.resource(Ledger.configMap("a", "v", 1)).create();
    cluster.awaitIdle();
    assertThat(ledger.calls).contains("ADDED a 1");
  }
}
