package io.github.kubeinformer;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.HasMetadata;
import org.jspecify.annotations.Nullable;

/**
 * Identifies an object within an informer. Sorts by namespace and then name.
 *
 * @param namespace empty for a cluster-scoped object
 * @param name the object's name
 */
public record ResourceKey(String namespace, String name) implements Comparable<ResourceKey> {

  /** Makes a key. A null namespace becomes the empty one. */
  public ResourceKey(@Nullable String namespace, String name) {
    this.namespace = namespace == null ? "" : namespace;
    this.name = requireNonNull(name, "name");
  }

  /** Returns an object's key. */
  public static ResourceKey of(HasMetadata object) {
    return new ResourceKey(object.getMetadata().getNamespace(), object.getMetadata().getName());
  }

  @Override
  public int compareTo(ResourceKey other) {
    int order = namespace.compareTo(other.namespace);
    return order != 0 ? order : name.compareTo(other.name);
  }

  /** Returns {@code namespace/name}, or the name alone for a cluster-scoped object. */
  @Override
  public String toString() {
    return namespace.isEmpty() ? name : namespace + "/" + name;
  }
}
