package io.github.kubeinformer.test.shop;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.kubeinformer.test.InformerTest;
import org.junit.jupiter.api.Test;

/** The setting does what the attribute does. */
@InformerTest(
    value = {Echo.class, Porter.class},
    properties = "informer-test.real-server=true")
class RealReconcilerSliceIT extends ReconcilerSliceTest {
  @Test
  void serverIsARealOne() {
    assertThat(cluster.client().getKubernetesVersion().getMajor()).isEqualTo("1");
  }
}
