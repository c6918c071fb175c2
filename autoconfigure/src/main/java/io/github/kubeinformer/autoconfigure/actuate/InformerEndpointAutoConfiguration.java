package io.github.kubeinformer.autoconfigure.actuate;

import io.github.kubeinformer.autoconfigure.InformerAutoConfiguration;
import io.github.kubeinformer.internal.engine.Engine;
import io.github.kubeinformer.internal.engine.Inspection;
import org.springframework.boot.actuate.autoconfigure.endpoint.condition.ConditionalOnAvailableEndpoint;
import org.springframework.boot.actuate.autoconfigure.endpoint.expose.EndpointExposure;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.core.env.Environment;

/** Adds the {@code informers} endpoint, if it is exposed. */
@AutoConfiguration(after = InformerAutoConfiguration.class)
@ConditionalOnClass({Endpoint.class, ConditionalOnAvailableEndpoint.class})
@ConditionalOnBean(Engine.class)
public final class InformerEndpointAutoConfiguration {

  InformerEndpointAutoConfiguration() {}

  @Bean
  @ConditionalOnAvailableEndpoint
  InformersEndpoint informersEndpoint(Engine engine, Environment environment) {
    return new InformersEndpoint(
        engine,
        new Rbac(
            new Inspection(engine),
            engine.clusters(),
            environment.getProperty("spring.application.name", "")));
  }

  @Bean
  @ConditionalOnBean(InformersEndpoint.class)
  @ConditionalOnAvailableEndpoint(
      endpoint = InformersEndpoint.class,
      exposure = EndpointExposure.WEB)
  InformersEndpoint.Web informersWebEndpoint(InformersEndpoint endpoint) {
    return new InformersEndpoint.Web(endpoint);
  }
}
