package io.github.kubeinformer.autoconfigure;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerClusters;
import io.github.kubeinformer.InformerFleet;
import io.github.kubeinformer.InformerLeadership;
import io.github.kubeinformer.Informers;
import io.github.kubeinformer.autoconfigure.handler.DeclaredInformers;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.NoSuchBeanDefinitionException;
import org.springframework.boot.diagnostics.AbstractFailureAnalyzer;
import org.springframework.boot.diagnostics.FailureAnalysis;
import org.springframework.core.Ordered;
import org.springframework.core.ResolvableType;
import org.springframework.core.env.Environment;

/** Says why an informer cannot be injected, where Boot advises defining a bean. */
final class MissingInformerFailureAnalyzer
    extends AbstractFailureAnalyzer<NoSuchBeanDefinitionException> implements Ordered {
  private final BeanFactory beans;
  private final Environment environment;

  MissingInformerFailureAnalyzer(BeanFactory beans, Environment environment) {
    this.beans = beans;
    this.environment = environment;
  }

  @Override
  protected @Nullable FailureAnalysis analyze(
      Throwable failure, NoSuchBeanDefinitionException missing) {
    ResolvableType wanted = missing.getResolvableType();
    if (wanted == null || missing.getNumberOfBeansFound() > 0) {
      return null;
    }
    Class<?> type = wanted.toClass();
    boolean fleet = type == InformerFleet.class;
    boolean declared = fleet || type == Informer.class;
    if (!declared
        && !Set.of(
                Informers.class,
                InformerClusters.class,
                InformerLeadership.class,
                KubernetesClient.class)
            .contains(type)) {
      return null;
    } else if (!ConditionalOnInformersEnabled.Enabled.in(environment)) {
      return new FailureAnalysis(
          "A bean needs " + wanted + ", but informers.enabled is false.",
          "Remove that setting, or inject an ObjectProvider if the bean can do without. To test or"
              + " run with no cluster, use @AutoConfigureEmbeddedCluster or @RunOnEmbeddedCluster"
              + " instead of the setting.",
          missing);
    } else if (!beans.containsBean(InformerBeans.SETTINGS)) {
      return new FailureAnalysis(
          "A bean needs " + wanted + ", but this context lacks the informers' auto-configuration.",
          "In a test slice such as @WebMvcTest, add @AutoConfigureEmbeddedCluster. Otherwise, check"
              + " that InformerAutoConfiguration is not excluded.",
          missing);
    } else if (!declared) {
      return null;
    }
    return new FailureAnalysis(
        "A bean needs an " + wanted + ", and no declared informer fits.",
        "Declare one:\n\n"
            + DeclaredInformers.yamlFor(wanted.getGeneric().toClass())
            + (fleet ? "\n      all-clusters: true" : "")
            + "\n\n"
            + "If there is one, check its name against any @Qualifier. An"
            + " entry with clusters or all-clusters is an InformerFleet, and any other an"
            + " Informer.",
        missing);
  }

  @Override
  public int getOrder() {
    return 0;
  }
}
