package io.github.kubeinformer.autoconfigure.actuate;

import io.github.kubeinformer.autoconfigure.InformerAutoConfiguration;
import io.github.kubeinformer.internal.engine.Engine;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.SmartInitializingSingleton;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;

/** Adds the meters, and observes the calls of handlers. */
@AutoConfiguration(after = InformerAutoConfiguration.class)
@ConditionalOnBean(Engine.class)
public final class InformerMetricsAutoConfiguration {

  InformerMetricsAutoConfiguration() {}

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(MeterRegistry.class)
  static class Meters {

    /**
     * Binds the meters late, since something that the engine's client depends on may need the
     * registry.
     */
    @Bean
    SmartInitializingSingleton informerMeters(
        Engine engine, ObjectProvider<MeterRegistry> registry) {
      return () -> registry.ifUnique(found -> InformerMeters.bind(engine, found));
    }
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(ObservationRegistry.class)
  static class Observations {

    @Bean
    SmartInitializingSingleton informerCallObservations(
        Engine engine, ObjectProvider<ObservationRegistry> registry) {
      return () ->
          registry.ifUnique(
              found -> engine.observeCalls(new CallObservations(found, engine.spansClusters())));
    }
  }
}
