package io.github.kubeinformer.test;

import io.github.kubeinformer.internal.binding.Binding;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.engine.Engine;
import io.github.kubeinformer.internal.support.Threads;
import io.github.kubeinformer.internal.testcluster.TestClusters;
import java.io.IOException;
import java.util.Optional;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.support.DefaultListableBeanFactory;
import org.springframework.boot.thread.Threading;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;

/** The beans with which a test drives the embedded cluster. */
@Configuration(proxyBeanMethods = false)
@Import(ServerBeans.class)
final class ClusterBeans {
  @Bean
  ClusterFactory informerTestClusterFactory(ApplicationContext context, Activity activity)
      throws IOException {
    return new ClusterFactory(context, activity.time);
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
  Harness informerTestHarness(
      TestClusters clusters,
      Activity activity,
      ClusterFactory factory,
      BeanRenewal beans,
      ObjectProvider<Engine> engine) {
    return new Harness(
        clusters,
        activity,
        factory.requests(),
        new Binding(factory.serialization()),
        beans,
        () -> Optional.ofNullable(engine.getIfAvailable()).map(TestControls::new));
  }

  @Bean
  EmbeddedCluster embeddedCluster(Harness harness) {
    return new EmbeddedCluster(harness, ObjectId.LOCAL);
  }

  @Bean
  static BeanRenewal informerBeanRenewal(ApplicationContext context) {
    return new BeanRenewal((DefaultListableBeanFactory) context.getAutowireCapableBeanFactory());
  }

  @Bean
  static ClockReplacer informerTestClocks() {
    return new ClockReplacer();
  }
}
