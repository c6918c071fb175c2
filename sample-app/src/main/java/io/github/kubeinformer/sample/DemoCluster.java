package io.github.kubeinformer.sample;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.server.mock.KubernetesCrudDispatcher;
import io.fabric8.kubernetes.client.server.mock.KubernetesMockServer;
import io.fabric8.mockwebserver.Context;
import io.fabric8.mockwebserver.MockWebServer;
import java.net.InetAddress;
import java.util.HashMap;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.context.annotation.Profile;
import org.springframework.scheduling.annotation.EnableScheduling;

/** fabric8's mock server on a loopback port. The starter uses this client instead of making one. */
@Configuration(proxyBeanMethods = false)
@Profile("!cluster")
@EnableScheduling
class DemoCluster {

  @Bean(destroyMethod = "destroy")
  KubernetesMockServer mockServer() {
    KubernetesMockServer server =
        new KubernetesMockServer(
            new Context(),
            new MockWebServer(),
            new HashMap<>(),
            new KubernetesCrudDispatcher(),
            false);
    server.init(InetAddress.getLoopbackAddress(), 0);
    return server;
  }

  @Bean
  KubernetesClient kubernetesClient(KubernetesMockServer server) {
    return server.createClient();
  }

  @Bean
  Shop shop(KubernetesClient client) {
    return new Shop(client);
  }
}
