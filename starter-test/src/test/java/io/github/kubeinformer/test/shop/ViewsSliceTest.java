package io.github.kubeinformer.test.shop;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerView;
import io.github.kubeinformer.test.EmbeddedCluster;
import io.github.kubeinformer.test.InformerTest;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;

/** Views in the test slice. */
@InformerTest(Ledger.class)
class ViewsSliceTest {
  @Autowired EmbeddedCluster cluster;
  @Autowired Informer<ConfigMap> configMaps;

  private static ConfigMap map(String name, String value) {
    return new ConfigMapBuilder()
        .withNewMetadata()
        .withName(name)
        .endMetadata()
        .addToData("value", value)
        .build();
  }

  private static int number(ConfigMap map) {
    return Integer.parseInt(map.getData().get("value"));
  }

  @Test
  void projectionThatThrowsIsAFailure() {
    try (InformerView<Integer> limits = configMaps.view(ViewsSliceTest::number)) {
      cluster.apply(map("limit", "10"));
      cluster.apply(map("limit", "1O"));

      assertThat(limits.values()).containsExactly(10);
      assertThatThrownBy(cluster::assertNothingFailing)
          .hasMessageContainingAll("/limit'", "a view's projection threw")
          .hasCauseInstanceOf(NumberFormatException.class);
      cluster.apply(map("limit", "20"));
      cluster.assertNothingFailing();
    }
  }
}
