package io.github.kubeinformer.test;

import io.github.kubeinformer.internal.testcluster.TestClusters;
import java.io.IOException;
import java.time.InstantSource;
import org.springframework.context.ApplicationContext;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Import;
import org.springframework.context.annotation.Lazy;

/** The beans of {@link RunOnEmbeddedCluster}, which leaves threads and clocks alone. */
@Configuration(proxyBeanMethods = false)
@Import(ServerBeans.class)
final class RunBeans {
  @Bean
  ClusterFactory informerTestClusterFactory(ApplicationContext context) throws IOException {
    return new ClusterFactory(context, InstantSource.system());
  }

  @Bean
  @Lazy(false)
  LocalRun informerLocalRun(TestClusters clusters, ClusterFactory factory, LocalRun.Plan plan)
      throws IOException {
    return new LocalRun(clusters, factory.manifests(plan.manifests()), plan.kubeconfig());
  }
}
