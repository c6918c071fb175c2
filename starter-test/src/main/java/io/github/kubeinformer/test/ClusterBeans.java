package io.github.kubeinformer.test;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.github.kubeinformer.internal.concurrent.Threads;
import io.github.kubeinformer.internal.embedded.EmbeddedServer;
import io.github.kubeinformer.internal.engine.Engine;
import io.github.kubeinformer.internal.informer.Source;
import io.github.kubeinformer.internal.manifest.Manifest;
import io.github.kubeinformer.internal.realserver.RealServer;
import io.github.kubeinformer.internal.resource.ObjectId;
import io.github.kubeinformer.internal.testcluster.Catalog;
import io.github.kubeinformer.internal.testcluster.TestCluster;
import io.github.kubeinformer.internal.testcluster.TestClusters;
import io.github.kubeinformer.internal.text.Mistake;
import io.github.kubeinformer.internal.text.Text;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Stream;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.context.properties.source.ConfigurationPropertyName;
import org.springframework.boot.thread.Threading;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.io.Resource;
import org.springframework.core.io.support.PathMatchingResourcePatternResolver;
import tools.jackson.databind.node.ObjectNode;

/** The embedded cluster's beans, and the pointing of every client at it. */
@Configuration(proxyBeanMethods = false)
final class ClusterBeans {
  /** Not under {@code informers}, where the application refuses keys that it does not know. */
  static final String SETTINGS = "informer-test";

  @Bean
  TestClusters informerTestCluster(ApplicationContext context) throws IOException {
    Binder settings = Binder.get(context.getEnvironment());
    List<ObjectNode> crds = new ArrayList<>();
    for (String pattern : settings.bind(SETTINGS + ".crds", String[].class).orElse(new String[0])) {
      crds.addAll(crdsAt(pattern, context));
    }
    return new TestClusters(name -> newCluster(name, settings, crds));
  }

  private static TestCluster newCluster(String name, Binder settings, List<ObjectNode> crds) {
    String own = text(settings, "informers.client.namespace", "default");
    String namespace = text(settings, "informers.clusters." + name + ".namespace", own);
    TestCluster cluster =
        new TestCluster(
            settings.bind(SETTINGS + ".real-server", Boolean.class).orElse(false)
                ? new RealServer(
                    namespace, text(settings, "informers.leader-election.namespace", namespace))
                : new EmbeddedServer(namespace),
            namespace);
    try {
      cluster.clear(List.of());
      crds.forEach(cluster::install);
      return cluster;
    } catch (RuntimeException failure) {
      cluster.close();
      throw failure;
    }
  }

  @Bean
  ClusterLifecycle informerTestClusterLifecycle(TestClusters clusters) {
    return new ClusterLifecycle(clusters);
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
      TestClusters clusters, Activity activity, ObjectProvider<Engine> engine) {
    return new EmbeddedCluster(
        clusters, ObjectId.LOCAL, new Settling(clusters, activity, engine::getIfAvailable));
  }

  /** Before any bean can wait for an informer, the server must know what to serve. */
  @Bean
  static BeanPostProcessor informerRequiredResources(ObjectProvider<TestClusters> clusters) {
    return new BeanPostProcessor() {
      @Override
      public Object postProcessAfterInitialization(Object bean, String name) {
        if (bean instanceof Engine engine) {
          clusters.getObject().expect(engine.sources().stream().map(Source::definition).toList());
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

  private static String text(Binder settings, String key, String otherwise) {
    String text =
        settings
            .bind(ConfigurationPropertyName.adapt(key, '.'), Bindable.of(String.class))
            .orElse("")
            .strip();
    return text.isEmpty() ? otherwise : text;
  }

  private static List<ObjectNode> crdsAt(String pattern, ApplicationContext context)
      throws IOException {
    // A web application's context would look among its pages.
    List<ObjectNode> crds =
        Stream.of(
                new PathMatchingResourcePatternResolver(context.getClassLoader())
                    .getResources(pattern))
            .filter(Resource::exists)
            .flatMap(file -> Manifest.read(file).stream())
            .map(Manifest.Item::json)
            .filter(object -> object.path("kind").asString().equals(Catalog.CRDS.kind()))
            .toList();
    if (crds.isEmpty()) {
      throw new Mistake(
          "There is no CRD at " + Text.quoted(pattern) + ".",
          "Name a manifest on the class path, or put 'file:' before the path of one.");
    }
    return crds;
  }

  private static <C extends KubernetesClient> void register(
      ConfigurableListableBeanFactory beans,
      String name,
      Class<C> type,
      RootBeanDefinition original) {
    RootBeanDefinition embedded =
        new RootBeanDefinition(
            type,
            () ->
                beans
                    .getBean(TestClusters.class)
                    .get(ObjectId.LOCAL)
                    .server()
                    .newClient()
                    .adapt(type));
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
