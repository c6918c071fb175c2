package io.github.kubeinformer.sample;

import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;

import org.junit.jupiter.api.Test;
import org.springframework.test.context.TestPropertySource;

@TestPropertySource(properties = "informer-test.real-server=true")
class SiteOperatorIT extends SiteOperatorTest {
  @Test
  void serverIsARealOne() {
    assertThatIllegalArgumentException()
        .isThrownBy(() -> cluster.applyManifest(SITE.replace("host: shop.example, ", "")))
        .withMessageContaining("spec.host");
  }
}
