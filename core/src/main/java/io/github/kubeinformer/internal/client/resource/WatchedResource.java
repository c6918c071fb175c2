package io.github.kubeinformer.internal.client.resource;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PartialObjectMetadata;
import io.github.kubeinformer.internal.support.ConfigurationException;
import io.github.kubeinformer.internal.support.Text;
import java.lang.reflect.Modifier;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/**
 * The resource that an informer is about.
 *
 * @param type null if it must be discovered
 * @param model the class that its objects bind to by default
 * @param anyVersion whether the version in the name and type is only a default, which discovery may
 *     replace
 */
public record WatchedResource(
    ResourceName name,
    @Nullable ResourceType type,
    Class<? extends HasMetadata> model,
    boolean anyVersion) {

  private static final Pattern NAME =
      Pattern.compile(
          "([a-z0-9-]++)(?:\\.(v\\d++(?:(?:alpha|beta)\\d++)?+)(?=\\.|$))?+(?:\\.([a-z0-9][a-z0-9.-]*+(?<!\\.))?+)?+");
  private static final String FORMS =
      "Name a built-in resource as kubectl does, such as pods or deployments.apps, and any other"
          + " with its group, such as widgets.acme.com.";

  public static WatchedResource of(Class<?> model) {
    if (!HasMetadata.class.isAssignableFrom(model) || Modifier.isAbstract(model.getModifiers())) {
      throw new ConfigurationException(
          model.getName() + " is not a model class.",
          "Name a concrete class that implements " + HasMetadata.class.getName() + ".");
    }
    if (model == PartialObjectMetadata.class
        || HasMetadata.getVersion(model) == null
        || HasMetadata.getGroup(model) == null) {
      throw new ConfigurationException(
          model.getName() + " does not say which resource it is.",
          "Name the resource instead of a class, or annotate your own class with @Group and"
              + " @Version.");
    }
    Class<? extends HasMetadata> checked = model.asSubclass(HasMetadata.class);
    ResourceType type = ResourceType.of(checked);
    return new WatchedResource(type.name(), type, checked, false);
  }

  /** Takes a name as kubectl does. */
  public static WatchedResource of(String text) {
    Matcher parts = NAME.matcher(text.strip().toLowerCase(Locale.ROOT));
    if (!parts.matches()) {
      throw new ConfigurationException(Text.quoted(text) + " is not a resource's name.", FORMS);
    }
    ResourceName name =
        new ResourceName(
            parts.group(1),
            Objects.toString(parts.group(2), ""),
            Objects.toString(parts.group(3), ""));
    return of(text, name);
  }

  /**
   * Returns the name to look for in discovery, or nothing if the type is known without discovery.
   */
  public Optional<ResourceName> sought() {
    return anyVersion ? Optional.of(name.at("")) : Optional.of(name).filter(any -> type == null);
  }

  private static WatchedResource of(String text, ResourceName name) {
    // Informers' names are often written in kebab case, and stand for the resource by default.
    String plain = name.name().replace("-", "");
    List<BuiltIns.Entry> inGroup =
        BuiltIns.ALL.stream()
            .filter(entry -> name.group().isEmpty() || entry.group().equals(name.group()))
            .toList();
    List<BuiltIns.Entry> called = inGroup.stream().filter(entry -> entry.isCalled(plain)).toList();
    Optional<BuiltIns.Entry> exact =
        called.stream()
            .filter(entry -> name.version().isEmpty() || entry.version().equals(name.version()))
            .findFirst();
    if (exact.isPresent()) {
      // An older cluster may serve the resource only at a beta version. The core group has just one
      // version.
      WatchedResource usual = of(exact.get().model());
      return name.version().isEmpty() && !usual.name.group().isEmpty()
          ? new WatchedResource(usual.name, usual.type, usual.model, true)
          : usual;
    }
    if (!called.isEmpty() && !called.get(0).group().isEmpty()) {
      return discovered(
          new ResourceName(called.get(0).plural(), name.version(), called.get(0).group()));
    }
    if (inGroup.isEmpty() && !name.version().isEmpty() && !name.group().contains(".")) {
      return discovered(new ResourceName(name.name(), "", name.version() + "." + name.group()));
    }
    // Only a group with a dot can belong to a CRD. Built-in groups with a dot gain new resources
    // too.
    String suggestion = suggest(name, inGroup.isEmpty() ? BuiltIns.ALL : inGroup);
    boolean mayBeCustom = name.group().contains(".") && (inGroup.isEmpty() || suggestion.isEmpty());
    if (!mayBeCustom) {
      throw new ConfigurationException(
          "There is no built-in resource " + Text.quoted(text) + " that can be watched.",
          suggestion + FORMS);
    }
    return discovered(name);
  }

  private static WatchedResource discovered(ResourceName name) {
    return new WatchedResource(name, null, GenericKubernetesResource.class, false);
  }

  private static String suggest(ResourceName name, List<BuiltIns.Entry> candidates) {
    Map<String, String> spellings = new LinkedHashMap<>();
    for (BuiltIns.Entry entry : candidates) {
      boolean withGroup = !name.group().isEmpty() && !entry.group().isEmpty();
      spellings.putIfAbsent(
          entry.plural(), entry.plural() + (withGroup ? "." + entry.group() : ""));
    }
    return Text.nearest(name.name(), spellings.keySet())
        .map(best -> "Did you mean " + Text.quoted(spellings.get(best)) + "? ")
        .orElse("");
  }
}
