package io.github.kubeinformer.autoconfigure;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.utils.HttpClientUtils;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.github.kubeinformer.internal.binding.Mappers;
import io.github.kubeinformer.internal.client.kubeconfig.Connection;
import org.springframework.beans.factory.ObjectProvider;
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
  KubernetesClient kubernetesClient(
      Environment environment, ObjectProvider<KubernetesSerialization> serialization) {
    return Connection.open(
        ClientConfig.from(
            SettingsNormalizer.normalize(environment).section("client"), System::getenv),
        HttpClientUtils.getHttpClientFactory(),
        Mappers.forClient(serialization.getIfAvailable()));
  }
}
