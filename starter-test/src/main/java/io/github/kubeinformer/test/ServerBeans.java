package io.github.kubeinformer.test;

import io.github.kubeinformer.internal.engine.Engine;
import io.github.kubeinformer.internal.informer.SharedInformer;
import io.github.kubeinformer.internal.testcluster.TestClusters;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** The servers and their clients, which a test and a development run both have. */
@Configuration(proxyBeanMethods = false)
final class ServerBeans {
  @Bean
  TestClusters informerTestCluster(ClusterFactory factory) {
    return new TestClusters(factory::create);
  }

  @Bean
  ClusterLifecycle informerTestClusterLifecycle(TestClusters clusters) {
    return new ClusterLifecycle(clusters);
  }

  /** Before any bean can wait for an informer, the server must know what to serve. */
  @Bean
  static BeanPostProcessor informerRequiredResources(
      ObjectProvider<TestClusters> clusters, ObjectProvider<LocalRun> run) {
    return new BeanPostProcessor() {
      @Override
      public Object postProcessAfterInitialization(Object bean, String name) {
        if (bean instanceof Engine engine) {
          clusters
              .getObject()
              .expect(engine.informers().stream().map(SharedInformer::definition).toList());
          run.ifAvailable(LocalRun::fill);
        }
        return bean;
      }
    };
  }

  @Bean
  static ClientReplacer informerEmbeddedClients() {
    return new ClientReplacer();
  }
}
