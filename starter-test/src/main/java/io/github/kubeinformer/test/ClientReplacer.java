package io.github.kubeinformer.test;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.support.Text;
import io.github.kubeinformer.internal.testcluster.TestClusters;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;

/**
 * Makes every client bean one of the test's cluster. It runs once all definitions are known, so
 * that the application's own client is never even built.
 */
final class ClientReplacer implements BeanFactoryPostProcessor {
  @Override
  public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {
    String[] names = beans.getBeanNamesForType(KubernetesClient.class, true, false);
    if (names.length == 0) {
      register(beans, "kubernetesClient", KubernetesClient.class, new RootBeanDefinition());
    }
    for (String name : names) {
      if (!beans.containsBeanDefinition(name)) {
        throw new IllegalStateException(
            "The client "
                + Text.quoted(name)
                + " was not made from a bean definition, so it cannot be pointed at the embedded"
                + " cluster. Define it with @Bean.");
      }
      if (beans.getSingleton(name) instanceof KubernetesClient mock
          && mock.getMasterUrl() == null) {
        // It can reach no cluster, and the test expects it. Informers refuse it, and say why.
        continue;
      }
      Class<? extends KubernetesClient> type =
          requireNonNull(beans.getType(name, false)).asSubclass(KubernetesClient.class);
      register(beans, name, type, (RootBeanDefinition) beans.getMergedBeanDefinition(name));
    }
  }

  private static <C extends KubernetesClient> void register(
      ConfigurableListableBeanFactory beans,
      String name,
      Class<C> type,
      RootBeanDefinition original) {
    RootBeanDefinition embedded =
        new RootBeanDefinition(
            type,
            () -> beans.getBean(TestClusters.class).get(ObjectId.LOCAL).newClient().adapt(type));
    embedded.setPrimary(original.isPrimary());
    embedded.setFallback(original.isFallback());
    embedded.setDefaultCandidate(original.isDefaultCandidate());
    embedded.copyQualifiersFrom(original);
    embedded.setQualifiedElement(original.getResolvedFactoryMethod());
    embedded.setDependsOn("informerTestCluster");
    embedded.setDestroyMethodName("close");
    BeanDefinitionRegistry registry = (BeanDefinitionRegistry) beans;
    if (registry.containsBeanDefinition(name)) {
      registry.removeBeanDefinition(name);
    }
    registry.registerBeanDefinition(name, embedded);
  }
}
