package com.acme;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerEvent;
import io.github.kubeinformer.InformerHandler;
import java.util.List;
import org.springframework.aot.AotDetector;
import org.springframework.beans.factory.annotation.Qualifier;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.SpringBootVersion;
import org.springframework.boot.autoconfigure.SpringBootApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.util.ClassUtils;

/** Says how it was put together, and then greets each ConfigMap. */
@SpringBootApplication
public class Greeter {
  private final Informer<ConfigMap> configMaps;

  /** The second informer has this bean's name. */
  Greeter(Informer<ConfigMap> configMaps, @Qualifier("greeter") Informer<?> namesake) {
    this.configMaps = configMaps;
  }

  public static void main(String[] arguments) {
    ConfigurableApplicationContext context = SpringApplication.run(Greeter.class, arguments);
    System.out.printf(
        "aot=%b clients=%s backend=%s definedBy=%s alias=%b boot=%s%n",
        AotDetector.useGeneratedArtifacts(),
        List.of(context.getBeanNamesForType(KubernetesClient.class)),
        context.getBean(KubernetesClient.class).getHttpClient(),
        ClassUtils.getShortName(
            String.valueOf(
                context
                    .getBeanFactory()
                    .getBeanDefinition("kubernetesClient")
                    .getFactoryBeanName())),
        context.containsBean("configMaps"),
        SpringBootVersion.getVersion());
  }

  @InformerHandler
  void greet(InformerEvent<ConfigMap> event) {
    System.out.println(event.type() + " " + event.key().name() + " of " + configMaps.keys().size());
  }
}
