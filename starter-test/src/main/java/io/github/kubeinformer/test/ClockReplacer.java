package io.github.kubeinformer.test;

import static java.util.Objects.requireNonNull;

import java.time.Clock;
import java.time.InstantSource;
import java.time.ZoneId;
import java.time.ZoneOffset;
import java.util.HashSet;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import org.springframework.beans.factory.BeanFactory;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.BeanPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.beans.factory.support.RootBeanDefinition;

/**
 * Makes every clock bean show the test's time, and adds one if there is none. The application's
 * clock is built first, since only it knows its zone.
 */
final class ClockReplacer implements BeanFactoryPostProcessor, BeanPostProcessor {

  private final Set<String> replaced = new HashSet<>();
  private @Nullable BeanFactory factory;

  @Override
  public void postProcessBeanFactory(ConfigurableListableBeanFactory beans) {
    factory = beans;
    if (beans.getBeanNamesForType(InstantSource.class, true, false).length == 0) {
      ((BeanDefinitionRegistry) beans)
          .registerBeanDefinition(
              "informerTestClock", new RootBeanDefinition(Clock.class, Clock::systemUTC));
    }
    for (String name : beans.getBeanNamesForType(InstantSource.class, true, false)) {
      // A bean that is declared as a subclass is injected as one, which ours could not be.
      if (requireNonNull(beans.getType(name, false)).isAssignableFrom(Clock.class)) {
        replaced.add(name);
      }
    }
  }

  @Override
  public Object postProcessAfterInitialization(Object bean, String name) {
    if (!replaced.contains(name)) {
      return bean;
    }
    ZoneId zone = bean instanceof Clock clock ? clock.getZone() : ZoneOffset.UTC;
    return requireNonNull(factory).getBean(Activity.class).time.withZone(zone);
  }
}
