package io.github.kubeinformer.test.shop;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.NamespacedKubernetesClient;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Primary;

/** An application's own clients, which a test must never build. */
@Configuration(proxyBeanMethods = false)
class Clients {
  @Bean
  @Primary
  KubernetesClient production() {
    throw new AssertionError("The production client was built");
  }

  @Bean
  @Qualifier("audit")
  NamespacedKubernetesClient second() {
    throw new AssertionError("The second client was built");
  }
}
