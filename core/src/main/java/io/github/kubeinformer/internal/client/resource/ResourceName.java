package io.github.kubeinformer.internal.client.resource;

import io.fabric8.kubernetes.api.Pluralize;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/**
 * A resource as somebody named it, which discovery can turn into a {@link ResourceType}.
 *
 * @param name its plural, singular, short name or kind, in lower case
 * @param version empty for whichever the server prefers
 */
public record ResourceName(String name, String version, String group) {

  public boolean matches(ResourceType type) {
    return (name.equals(type.plural()) || name.equalsIgnoreCase(type.kind()))
        && readings().stream()
            .anyMatch(
                reading ->
                    reading.group.equals(type.group())
                        && (reading.version.isEmpty() || reading.version.equals(type.version())));
  }

  /**
   * Returns this name, and then any other meaning of the same text. A version may be any word, and
   * a group may begin with one such as v2, so only the server can tell.
   */
  public List<ResourceName> readings() {
    if (!version.isEmpty() && group.contains(".")) {
      return List.of(this, new ResourceName(name, "", version + "." + group));
    }
    int dot = group.indexOf('.');
    return version.isEmpty() && dot < group.lastIndexOf('.')
        ? List.of(this, new ResourceName(name, group.substring(0, dot), group.substring(dot + 1)))
        : List.of(this);
  }

  public ResourceName at(String chosenVersion) {
    return new ResourceName(name, chosenVersion, group);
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
