package io.github.kubeinformer.autoconfigure.web;

import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnWebApplication;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Answers 503 to a request that has read an informer before its sync. */
@AutoConfiguration(
    beforeName =
        "org.springframework.boot.webflux.autoconfigure.error.ErrorWebFluxAutoConfiguration")
@ConditionalOnClass(name = "org.springframework.web.server.ResponseStatusException")
public final class InformerWebAutoConfiguration {
  InformerWebAutoConfiguration() {}

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.SERVLET)
  static class Servlet {
    @Bean
    NotSyncedFilter informerNotSyncedFilter() {
      return new NotSyncedFilter();
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnWebApplication(type = ConditionalOnWebApplication.Type.REACTIVE)
  static class Reactive {
    @Bean
    NotSyncedHandler informerNotSyncedHandler() {
      return new NotSyncedHandler();
    }
  }
}
