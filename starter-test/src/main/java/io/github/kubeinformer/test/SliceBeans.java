package io.github.kubeinformer.test;

import java.util.List;
import java.util.stream.Stream;
import org.springframework.beans.factory.support.BeanDefinitionRegistry;
import org.springframework.context.annotation.AnnotatedBeanDefinitionReader;
import org.springframework.context.annotation.ImportBeanDefinitionRegistrar;
import org.springframework.core.env.Environment;
import org.springframework.core.type.AnnotationMetadata;
import org.springframework.test.context.TestContextAnnotationUtils;
import org.springframework.util.ClassUtils;

/** Registers the beans that a slice names, under the names that scanning would give them. */
final class SliceBeans implements ImportBeanDefinitionRegistrar {
  private final Environment environment;

  SliceBeans(Environment environment) {
    this.environment = environment;
  }

  @Override
  public void registerBeanDefinitions(AnnotationMetadata test, BeanDefinitionRegistry registry) {
    Class<?> testClass = ClassUtils.resolveClassName(test.getClassName(), null);
    InformerTest slice =
        TestContextAnnotationUtils.findMergedAnnotation(testClass, InformerTest.class);
    if (slice != null) {
      // A test and its superclass may both be annotated, and name the same beans.
      List<String> known =
          Stream.of(registry.getBeanDefinitionNames())
              .map(name -> registry.getBeanDefinition(name).getBeanClassName())
              .toList();
      Stream.of(slice.value())
          .filter(type -> !known.contains(type.getName()))
          .forEach(new AnnotatedBeanDefinitionReader(registry, environment)::registerBean);
    }
  }
}
