package io.github.kubeinformer.autoconfigure;

import static io.github.kubeinformer.internal.text.Text.printable;

import io.github.kubeinformer.Informer;
import io.github.kubeinformer.internal.engine.Engine;
import io.github.kubeinformer.internal.informer.Definition;
import io.github.kubeinformer.internal.text.Mistake;
import io.github.kubeinformer.internal.text.Text;
import java.util.Locale;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.springframework.beans.factory.BeanRegistrar;
import org.springframework.beans.factory.BeanRegistry;
import org.springframework.core.ParameterizedTypeReference;
import org.springframework.core.ResolvableType;
import org.springframework.core.env.Environment;

/** Registers the settings, and one {@code Informer<T>} bean for each entry of them. */
final class InformerBeans implements BeanRegistrar {

  static final String SETTINGS = "informerSettings";

  @Override
  public void register(BeanRegistry registry, Environment environment) {
    Settings settings = Settings.read(environment);
    registry.registerBean(
        SETTINGS, Settings.class, spec -> spec.infrastructure().supplier(context -> settings));
    for (Definition definition : settings.informers()) {
      String name = definition.name();
      if (registry.containsBean(name)) {
        throw new Mistake(
            "informers.watch."
                + printable(name)
                + ": the informer's bean would be named "
                + Text.quoted(name)
                + ", as another bean is.",
            "Rename that bean, or rename the informer and set its 'resource'.");
      }
      ParameterizedTypeReference<Informer<?>> type =
          ParameterizedTypeReference.forType(
              ResolvableType.forClassWithGenerics(Informer.class, definition.type()).getType());
      registry.registerBean(
          name, type, spec -> spec.supplier(context -> context.bean(Engine.class).informer(name)));
      // So that a parameter called myPods finds my-pods.
      String camelCase =
          Pattern.compile("[-_]+(.)")
              .matcher(name)
              .replaceAll(dash -> Matcher.quoteReplacement(dash.group(1).toUpperCase(Locale.ROOT)));
      if (!registry.containsBean(camelCase)) {
        registry.registerAlias(name, camelCase);
      }
    }
  }
}
