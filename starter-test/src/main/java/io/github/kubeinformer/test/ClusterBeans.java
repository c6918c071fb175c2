package io.github.kubeinformer.test;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.github.kubeinformer.internal.concurrent.Threads;
import io.github.kubeinformer.internal.engine.Engine;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.text.Text;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.thread.Threading;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;

/** The embedded cluster's beans, and the pointing of every client at it. */
@Configuration(proxyBeanMethods = false)
final class ClusterBeans {
  @Bean
  EmbeddedServer informerEmbeddedServer(Environment environment) {
    String namespace =
        Binder.get(environment).bind("informers.client.namespace", String.class).orElse("").strip();
    return new EmbeddedServer(namespace.isEmpty() ? "default" : namespace);
  }

  @Bean
  Activity informerActivity(ApplicationContext context) {
    return new Activity(
        Threads.create(
            context.getClassLoader(), Threading.VIRTUAL.isActive(context.getEnvironment())));
  }

  @Bean
  Threads informerThreads(Activity activity) {
    return activity.threads;
  }

  @Bean
  EmbeddedCluster embeddedCluster(
      EmbeddedServer server, Activity activity, ObjectProvider<Engine> engine) {
    return new EmbeddedCluster(server, new Settling(server, activity, engine::getIfAvailable));
  }

  /** Before any bean can wait for an informer, the server must know what to serve. */
  @Bean
  static BeanPostProcessor informerRequiredResources(ObjectProvider<EmbeddedServer> server) {
    return new BeanPostProcessor() {
      @Override
      public Object postProcessAfterInitialization(Object bean, String name) {
        if (bean instanceof Engine engine) {
          engine.informers().stream()
              .map(CachedInformer::definition)
              .forEach(server.getObject().catalog::expect);
        }
        return bean;
      }
    };
  }

  /**
   * Runs once all definitions are known, so that the application's own client is never even built.
   */
  @Bean
  static BeanFactoryPostProcessor informerEmbeddedClients() {
    return beans -> {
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
        Class<? extends KubernetesClient> type =
            requireNonNull(beans.getType(name, false)).asSubclass(KubernetesClient.class);
        register(beans, name, type, (RootBeanDefinition) beans.getMergedBeanDefinition(name));
      }
    };
  }

  private static <C extends KubernetesClient> void register(
      ConfigurableListableBeanFactory beans,
      String name,
      Class<C> type,
      RootBeanDefinition original) {
    RootBeanDefinition embedded =
        new RootBeanDefinition(
            type, () -> beans.getBean(EmbeddedServer.class).newClient().adapt(type));
    embedded.setPrimary(original.isPrimary());
    embedded.setFallback(original.isFallback());
    embedded.setDefaultCandidate(original.isDefaultCandidate());
    embedded.copyQualifiersFrom(original);
    embedded.setQualifiedElement(original.getResolvedFactoryMethod());
    embedded.setDependsOn("informerEmbeddedServer");
    embedded.setDestroyMethodName("close");
    BeanDefinitionRegistry registry = (BeanDefinitionRegistry) beans;
    if (registry.containsBeanDefinition(name)) {
      registry.removeBeanDefinition(name);
    }
    registry.registerBeanDefinition(name, embedded);
  }
}
