package io.github.kubeinformer.autoconfigure;

import io.github.kubeinformer.internal.support.ConfigurationException;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import org.springframework.context.annotation.Condition;
import org.springframework.context.annotation.ConditionContext;
import org.springframework.context.annotation.Conditional;
import org.springframework.core.env.Environment;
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
    static boolean in(Environment environment) {
      String text = environment.getProperty("informers.enabled", "").strip();
      return text.isEmpty()
          || ConfigurationException.at("informers.enabled", () -> StrictConversions.flag(text));
    }

    @Override
    public boolean matches(ConditionContext context, AnnotatedTypeMetadata metadata) {
      boolean enabled = in(context.getEnvironment());
      if (enabled) {
        // Nothing of this library runs earlier than its condition.
        SupportedVersions.check();
      }
      return enabled;
    }
  }
}
