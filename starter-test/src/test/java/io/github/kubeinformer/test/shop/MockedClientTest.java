package io.github.kubeinformer.test.shop;

import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.github.kubeinformer.test.InformerTest;
import org.junit.jupiter.api.Test;
import org.springframework.test.context.TestContextManager;
import org.springframework.test.context.bean.override.mockito.MockitoBean;

class MockedClientTest {
  @InformerTest(Object.class)
  static class Mocking {
    @MockitoBean KubernetesClient client;
  }

  @Test
  void mockIsRefusedAndNotSilentlyReplaced() {
    assertThatThrownBy(
            () -> new TestContextManager(Mocking.class).getTestContext().getApplicationContext())
        .rootCause()
        .hasMessageContaining("Informers cannot watch through a mock");
  }
}
