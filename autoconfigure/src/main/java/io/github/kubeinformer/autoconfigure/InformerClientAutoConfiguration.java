package io.github.kubeinformer.autoconfigure;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;

/**
 * Makes a {@link KubernetesClient} from {@code informers.client}, unless the application has one.
 */
@AutoConfiguration(
    afterName = "org.springframework.cloud.kubernetes.fabric8.Fabric8AutoConfiguration")
@ConditionalOnInformersEnabled
public final class InformerClientAutoConfiguration {

  InformerClientAutoConfiguration() {}

  @Bean
  @ConditionalOnMissingBean
  KubernetesClient kubernetesClient(Environment environment) {
    return new KubernetesClientBuilder()
        .withConfig(ClientConfig.from(SettingsParser.parse(environment).section("client")))
        .build();
  }
}
