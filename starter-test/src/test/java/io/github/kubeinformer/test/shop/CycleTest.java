package io.github.kubeinformer.test.shop;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.kubeinformer.test.EmbeddedCluster;
import io.github.kubeinformer.test.InformerTest;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;

/**
 * Apart from {@link ReconcilerSliceTest}, since its hundreds of writes are dear on a real server.
 */
@InformerTest({Echo.class, Porter.class})
class CycleTest {
  private static final String GADGET =
      "{apiVersion: acme.test/v1, kind: Gadget, metadata: {name: %s}, spec: {from: %s}}";

  @Test
  void cycleFailsTheTestWithItsCauses(@Autowired EmbeddedCluster cluster) {
    cluster.applyManifest(GADGET.formatted("a", "b"));
    assertThatThrownBy(() -> cluster.applyManifest(GADGET.formatted("b", "a")))
        .isInstanceOf(AssertionError.class)
        .hasMessageContaining("'echo.reconcile' of 'shop/a' ran because ConfigMap shop/b changed")
        .hasMessageContaining("'echo.reconcile' of 'shop/b' ran because ConfigMap shop/a changed");
  }
}
