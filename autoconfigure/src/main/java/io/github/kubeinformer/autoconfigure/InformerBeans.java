package io.github.kubeinformer.autoconfigure;

import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerFleet;
import io.github.kubeinformer.autoconfigure.handler.AnnotatedMethods;
import io.github.kubeinformer.internal.informer.Definition;
import org.springframework.beans.factory.BeanRegistrar;
import org.springframework.beans.factory.BeanRegistry;
import org.springframework.core.ParameterizedTypeReference;
import org.springframework.core.ResolvableType;
import org.springframework.core.env.Environment;

/**
 * Registers the settings, and one {@code Informer<T>} or {@code InformerFleet<T>} bean for each
 * entry of them.
 */
final class InformerBeans implements BeanRegistrar {

  static final String SETTINGS = "informerSettings";

  @Override
  public void register(BeanRegistry registry, Environment environment) {
    Settings settings = Settings.read(environment);
    registry.registerBean(
        SETTINGS, Settings.class, spec -> spec.infrastructure().supplier(context -> settings));
    for (Definition definition : settings.informers()) {
      String name = definition.name();
      Class<?> form = definition.placement().isFleet() ? InformerFleet.class : Informer.class;
      ParameterizedTypeReference<Object> type =
          ParameterizedTypeReference.forType(
              ResolvableType.forClassWithGenerics(form, definition.type()).getType());
      registry.registerBean(
          InformerBeanNames.reserved(name),
          type,
          spec -> spec.supplier(context -> context.bean(AnnotatedMethods.class).informer(name)));
    }
    registry.registerBean(
        "informerBeanNames",
        InformerBeanNames.class,
        spec ->
            spec.infrastructure()
                .supplier(
                    context ->
                        new InformerBeanNames(
                            settings.informers().stream().map(Definition::name).toList())));
  }
}
