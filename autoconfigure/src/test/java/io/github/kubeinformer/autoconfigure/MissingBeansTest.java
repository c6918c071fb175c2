package io.github.kubeinformer.autoconfigure;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.Informers;
import io.github.kubeinformer.testing.App;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.ExtendWith;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.EnumSource;
import org.junit.jupiter.params.provider.ValueSource;
import org.mockito.Answers;
import org.mockito.Mockito;
import org.springframework.beans.factory.UnsatisfiedDependencyException;
import org.springframework.boot.WebApplicationType;
import org.springframework.boot.autoconfigure.ImportAutoConfiguration;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.boot.test.system.CapturedOutput;
import org.springframework.boot.test.system.OutputCaptureExtension;

/** A bean that is missing, or only a mock, stops start-up with the real reason. */
@ExtendWith(OutputCaptureExtension.class)
class MissingBeansTest {

  @ImportAutoConfiguration({InformerClientAutoConfiguration.class, InformerAutoConfiguration.class})
  static class Informing {}

  record NeedsInformer(Informer<Pod> pods) {}

  record NeedsInformers(Informers informers) {}

  record NeedsClient(KubernetesClient client) {}

  private static void fail(List<Class<?>> beans, String... settings) {
    SpringApplicationBuilder app =
        new SpringApplicationBuilder(beans.toArray(Class<?>[]::new))
            .web(WebApplicationType.NONE)
            .properties("informers.watch.pods=")
            .properties(settings);
    assertThatThrownBy(app::run).isInstanceOf(UnsatisfiedDependencyException.class);
  }

  @ParameterizedTest
  @ValueSource(classes = {NeedsInformer.class, NeedsInformers.class, NeedsClient.class})
  void switchIsNamedWhenInformersAreOff(Class<?> bean, CapturedOutput output) {
    fail(List.of(bean, Informing.class), "informers.enabled=Off ");
    assertThat(output).contains("informers.enabled is false").doesNotContain("Declare one");
  }

  @Test
  void sliceWithoutTheStarterIsToldToAddTheEmbeddedCluster(CapturedOutput output) {
    fail(List.of(NeedsInformer.class));
    assertThat(output).contains("@AutoConfigureEmbeddedCluster").doesNotContain("Declare one");
  }

  @ParameterizedTest
  @EnumSource(names = {"RETURNS_DEFAULTS", "RETURNS_DEEP_STUBS"})
  void mockOfTheClientIsRefusedWithTheAlternatives(Answers answers) {
    App app = new App(List.of(), "informers.watch.pods=");
    app.registerBean(KubernetesClient.class, () -> Mockito.mock(KubernetesClient.class, answers));
    assertThatThrownBy(app::with)
        .rootCause()
        .hasMessageContainingAll("mock", "@AutoConfigureEmbeddedCluster", "informers.enabled");
  }
}
