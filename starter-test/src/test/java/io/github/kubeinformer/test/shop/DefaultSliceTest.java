package io.github.kubeinformer.test.shop;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.kubeinformer.test.EmbeddedCluster;
import io.github.kubeinformer.test.InformerTest;
import org.junit.jupiter.api.Nested;
import org.junit.jupiter.api.RepeatedTest;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.context.ApplicationContext;

@InformerTest(properties = "informers.client.namespace=other")
class DefaultSliceTest {
  @Autowired EmbeddedCluster cluster;
  @Autowired ApplicationContext context;

  @Test
  void hasEveryComponentWithAHandlerOrReconcilerAndNoOther() {
    assertThat(context.getBeanDefinitionNames())
        .contains("ledger", "countdown", "echo")
        .doesNotContain("clients");
  }

  @Nested
  class Leader {
    @RepeatedTest(2)
    void leadsAndIsIdleOnlyOnceItsOwnWritesAreDealtWith() {
      cluster.apply(Ledger.configMap("counter", "left", 30));
      assertThat(
              cluster
                  .client()
                  .configMaps()
                  .inNamespace("other")
                  .withName("counter")
                  .get()
                  .getData())
          .containsEntry("left", "0");
    }
  }
}
