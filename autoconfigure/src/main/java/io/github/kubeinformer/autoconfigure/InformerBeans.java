package io.github.kubeinformer.autoconfigure;

import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerFleet;
import io.github.kubeinformer.autoconfigure.handler.AnnotatedMethods;
import io.github.kubeinformer.internal.informer.Definition;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.beans.factory.BeanRegistrar;
import org.springframework.beans.factory.BeanRegistry;
import org.springframework.beans.factory.config.BeanFactoryPostProcessor;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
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
          name,
          type,
          spec -> spec.supplier(context -> context.bean(AnnotatedMethods.class).informer(name)));
    }
    // Aliases are added later, because the registry cannot be asked about other beans before Boot
    // 4.2.
    registry.registerBean(
        "informerAliases",
        BeanFactoryPostProcessor.class,
        spec ->
            spec.infrastructure()
                .supplier(
                    context ->
                        beans -> settings.informers().forEach(one -> alias(beans, one.name()))));
  }

  /** Adds a camel-case alias, so that a parameter called myPods finds the informer my-pods. */
  private static void alias(ConfigurableListableBeanFactory beans, String name) {
    String camelCase =
        Pattern.compile("[-_]+(.)")
            .matcher(name)
            .replaceAll(dash -> Matcher.quoteReplacement(dash.group(1).toUpperCase(Locale.ROOT)));
    if (!beans.containsBean(camelCase)) {
      beans.registerAlias(name, camelCase);
    }
  }
}
