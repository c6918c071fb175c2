package io.github.kubeinformer.autoconfigure;

import io.fabric8.kubernetes.client.CustomResource;
import io.github.kubeinformer.autoconfigure.handler.AnnotatedMethods;
import io.github.kubeinformer.internal.binding.Mappers;
import io.github.kubeinformer.internal.informer.Definition;
import org.jspecify.annotations.Nullable;
import org.springframework.aot.hint.BindingReflectionHintsRegistrar;
import org.springframework.aot.hint.ExecutableMode;
import org.springframework.aot.hint.MemberCategory;
import org.springframework.aot.hint.ReflectionHints;
import org.springframework.beans.factory.aot.BeanFactoryInitializationAotContribution;
import org.springframework.beans.factory.aot.BeanFactoryInitializationAotProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.core.ResolvableType;

/** Tells Spring's ahead-of-time processing what is reached by reflection. */
final class InformerHints implements BeanFactoryInitializationAotProcessor {

  @Override
  public @Nullable BeanFactoryInitializationAotContribution processAheadOfTime(
      ConfigurableListableBeanFactory beans) {
    if (!beans.containsBeanDefinition(InformerBeans.SETTINGS)) {
      return null;
    }
    return (generation, code) -> {
      ReflectionHints hints = generation.getRuntimeHints().reflection();
      hints.registerMethod(Mappers.MAPPER_GETTER, ExecutableMode.INVOKE);
      registerSettings(hints, Settings.Properties.class);
      TrackingExecutors.TYPES.forEach(
          type -> hints.registerType(type, hint -> hint.withField(TrackingExecutors.DECORATOR)));
      for (Definition informer :
          beans.getBean(InformerBeans.SETTINGS, Settings.class).informers()) {
        BindingReflectionHintsRegistrar binding = new BindingReflectionHintsRegistrar();
        binding.registerReflectionHints(hints, informer.type(), informer.resource().model());
        // The spec and status of a custom resource are known only as its type arguments.
        for (ResolvableType part :
            ResolvableType.forClass(informer.type()).as(CustomResource.class).getGenerics()) {
          binding.registerReflectionHints(hints, part.getType(), part.toClass());
        }
      }
      AnnotatedMethods.in(beans)
          .forEach(method -> hints.registerMethod(method, ExecutableMode.INVOKE));
    };
  }

  private static void registerSettings(ReflectionHints hints, Class<?> section) {
    hints.registerType(section, MemberCategory.INVOKE_DECLARED_CONSTRUCTORS);
    Key.of(section)
        .forEach(key -> key.section().ifPresent(inner -> registerSettings(hints, inner)));
  }
}
