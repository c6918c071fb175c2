package io.github.kubeinformer.sample;

import io.github.kubeinformer.test.AutoConfigureEmbeddedCluster;
import io.github.kubeinformer.test.EmbeddedCluster;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Profile;
import org.springframework.scheduling.annotation.EnableScheduling;

/** The embedded cluster of the test starter, on a loopback port, with a shop in it. */
@Configuration(proxyBeanMethods = false)
@Profile("!cluster")
@EnableScheduling
@AutoConfigureEmbeddedCluster
class DemoCluster {

  @Bean
  Shop shop(EmbeddedCluster cluster) {
    return new Shop(cluster);
  }
}
