package io.github.kubeinformer.autoconfigure.handler;

import static io.github.kubeinformer.internal.support.Text.printable;
import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PartialObjectMetadata;
import io.github.kubeinformer.internal.informer.Definition;
import io.github.kubeinformer.internal.informer.SharedInformer;
import io.github.kubeinformer.internal.support.ConfigurationException;
import io.github.kubeinformer.internal.support.Text;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;

/** Finds the declared informer that an annotated method means. */
public final class DeclaredInformers {

  private final Map<String, SharedInformer<?>> byName = new LinkedHashMap<>();

  DeclaredInformers(List<SharedInformer<?>> informers) {
    informers.forEach(informer -> byName.put(informer.definition().name(), informer));
  }

  /**
   * Finds an informer by its name, or as the only one of the type if the name is blank. {@code
   * naming} writes the annotation with a name, for the error message.
   */
  SharedInformer<?> find(String name, Class<?> type, UnaryOperator<String> naming) {
    if (!name.isBlank()) {
      return named(name, type);
    }
    List<String> exact = namesWhere(type::equals);
    List<String> candidates = exact.isEmpty() ? namesWhere(type::isAssignableFrom) : exact;
    if (candidates.isEmpty()) {
      throw new ConfigurationException(
          "No declared informer holds " + type.getName() + ".", "Declare one:\n\n" + yamlFor(type));
    }
    if (candidates.size() > 1) {
      throw new ConfigurationException(
          "Several informers hold "
              + type.getSimpleName()
              + ": "
              + printable(String.join(", ", candidates))
              + ".",
          "Name one, as in " + naming.apply(printable(candidates.get(0))) + ".");
    }
    return requireNonNull(byName.get(candidates.get(0)));
  }

  private SharedInformer<?> named(String name, Class<?> type) {
    SharedInformer<?> informer =
        byName.values().stream()
            .filter(
                candidate -> Text.relaxed(candidate.definition().name()).equals(Text.relaxed(name)))
            .findFirst()
            .orElseThrow(
                () ->
                    new ConfigurationException(
                        "There is no informer " + Text.quoted(name) + ".",
                        Text.suggestion(name, byName.keySet())
                            + "Use one of "
                            + printable(byName.keySet())
                            + ", or declare it under informers.watch."));
    Class<?> held = informer.definition().type();
    if (!type.isAssignableFrom(held)) {
      throw new ConfigurationException(
          "It takes "
              + type.getName()
              + ", but informer "
              + Text.quoted(name)
              + " holds "
              + held.getName()
              + ".",
          "Change the parameter's type, or the informer's 'resource', 'type' or 'metadata-only'.");
    }
    return informer;
  }

  private List<String> namesWhere(Predicate<Class<?>> test) {
    return byName.values().stream()
        .map(SharedInformer::definition)
        .filter(definition -> test.test(definition.type()))
        .map(Definition::name)
        .toList();
  }

  /** Returns the settings that would declare an informer of a type. */
  public static String yamlFor(Class<?> type) {
    String head = "informers:\n  watch:\n    ";
    if (type == PartialObjectMetadata.class) {
      return head + "pods:\n      metadata-only: true";
    } else if (HasMetadata.getVersion(type) == null) {
      return head + "widgets:\n      resource: widgets.acme.com";
    }
    return head + printable(HasMetadata.getPlural(type)) + ":\n      type: " + type.getName();
  }
}
