package io.github.kubeinformer.internal.watch;

import io.fabric8.kubernetes.api.Pluralize;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A resource as somebody named it, which discovery can turn into a {@link ResourceType}.
 *
 * @param name its plural, singular or kind, in lower case
 * @param version empty for whichever the server prefers
 */
public record ResourceName(String name, String version, String group) {

  public boolean matches(ResourceType type) {
    return group.equals(type.group())
        && (version.isEmpty() || version.equals(type.version()))
        && (name.equals(type.plural()) || name.equalsIgnoreCase(type.kind()));
  }

  /** Guesses the plural, for a resource that discovery cannot be asked about. */
  public String likelyPlural() {
    return name.endsWith("s") && !name.endsWith("ss") ? name : Pluralize.toPlural(name);
  }

  @Override
  public String toString() {
    return Stream.of(name, version, group)
        .filter(part -> !part.isEmpty())
        .collect(Collectors.joining("."));
  }
}
