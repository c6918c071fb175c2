package io.github.kubeinformer.autoconfigure;

import io.github.kubeinformer.internal.support.ConfigurationException;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.core.type.AnnotatedTypeMetadata;

/**
 * Matches unless {@code informers.enabled} is false. If it matches, it also checks that Boot and
 * fabric8 are new enough.
 */
@Target(ElementType.TYPE)
@Retention(RetentionPolicy.RUNTIME)
@Conditional(ConditionalOnInformersEnabled.Enabled.class)
@interface ConditionalOnInformersEnabled {

  /** Boot's own condition would silently take a slip such as "ture" for false. */
  final class Enabled implements Condition {
    @Override
    public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
      String text = context.getEnvironment().getProperty("informers.enabled", "").strip();
      boolean enabled =
          text.isEmpty()
              || ConfigurationException.at("informers.enabled", () -> StrictConversions.flag(text));
      if (enabled) {
        // Nothing of this library runs earlier than its condition.
        SupportedVersions.check();
      }
      return enabled;
    }
  }
}
