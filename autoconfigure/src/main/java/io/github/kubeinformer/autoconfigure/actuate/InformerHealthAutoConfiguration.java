package io.github.kubeinformer.autoconfigure.actuate;

import io.github.kubeinformer.autoconfigure.InformerAutoConfiguration;
import io.github.kubeinformer.internal.engine.Engine;
import java.util.Set;
import java.util.stream.Collectors;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBean;
import org.springframework.boot.autoconfigure.condition.ConditionalOnBooleanProperty;
import org.springframework.boot.autoconfigure.condition.ConditionalOnClass;
import org.springframework.boot.autoconfigure.condition.ConditionalOnMissingBean;
import org.springframework.boot.context.properties.bind.Bindable;
import org.springframework.boot.context.properties.bind.Binder;
import org.springframework.boot.health.actuate.endpoint.HealthEndpointGroupsPostProcessor;
import org.springframework.boot.health.contributor.HealthIndicator;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Configuration;
import org.springframework.core.env.Environment;

/** Adds the {@code informers} health contributor, and puts it in the readiness group. */
@AutoConfiguration(
    after = InformerAutoConfiguration.class,
    // Boot's post-processor has the lowest precedence there is, so only being registered later puts
    // ours after it. Before it there would be no readiness group to join.
    afterName =
        "org.springframework.boot.health.autoconfigure.actuate.endpoint.AvailabilityProbesAutoConfiguration")
@ConditionalOnClass(HealthIndicator.class)
@ConditionalOnBean(Engine.class)
public final class InformerHealthAutoConfiguration {

  InformerHealthAutoConfiguration() {}

  /** Switching all of Boot's own indicators off does not switch off this part of readiness. */
  @Bean
  @ConditionalOnMissingBean(name = "informersHealthIndicator")
  @ConditionalOnBooleanProperty(name = "management.health.informers.enabled", matchIfMissing = true)
  HealthIndicator informersHealthIndicator(Engine engine) {
    return new InformersHealthIndicator(engine);
  }

  @Configuration(proxyBeanMethods = false)
  @ConditionalOnClass(name = "org.springframework.boot.actuate.endpoint.annotation.Endpoint")
  static class Probes {
    @Bean
    HealthEndpointGroupsPostProcessor informersReadinessPostProcessor(Environment environment) {
      Set<String> excluded = members(environment, "exclude");
      if (!excluded.contains("*") && !excluded.contains(ReadinessGroups.CONTRIBUTOR)) {
        return ReadinessGroups::joined;
      }
      // To Boot, a group that names only what it excludes includes every other contributor.
      boolean onlyOptsOut =
          excluded.equals(Set.of(ReadinessGroups.CONTRIBUTOR))
              && members(environment, "include").isEmpty();
      return onlyOptsOut ? ReadinessGroups::asWithoutInformers : groups -> groups;
    }

    private static Set<String> members(Environment environment, String key) {
      return Binder.get(environment)
          .bind("management.endpoint.health.group.readiness." + key, Bindable.setOf(String.class))
          .orElseGet(Set::of)
          .stream()
          .map(String::strip)
          .collect(Collectors.toSet());
    }
  }
}
