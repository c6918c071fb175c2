package io.github.kubeinformer.internal.client.resource;

import static io.github.kubeinformer.internal.support.Text.printable;

import io.github.kubeinformer.internal.support.Text;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What one watch covers. Equal targets share a watch, so selectors are in canonical form.
 *
 * @param namespace empty for the whole cluster
 */
public record Target(
    String cluster,
    ResourceType type,
    String namespace,
    String labelSelector,
    String fieldSelector,
    Content content) {
  /** In the application's own cluster. */
  public Target(
      ResourceType type,
      String namespace,
      String labelSelector,
      String fieldSelector,
      Content content) {
    this(ObjectId.LOCAL, type, namespace, labelSelector, fieldSelector, content);
  }

  public List<String> path() {
    return type.path(namespace);
  }

  public Map<String, String> query() {
    Map<String, String> query = new LinkedHashMap<>();
    query.put("labelSelector", labelSelector);
    query.put("fieldSelector", fieldSelector);
    return query;
  }

  /** Returns the Accept header. The suffix is "List" for a list, and empty for a watch. */
  public String accept(String suffix) {
    return content.isMetadataOnly()
        ? "application/json;as=PartialObjectMetadata"
            + suffix
            + ";g=meta.k8s.io;v=v1,application/json"
        : "application/json";
  }

  /**
   * Returns the cheapest list that tells the server's version. It keeps the selectors, on which
   * rights may depend, and narrows them to one name in one namespace, which the server reads as one
   * key where it would otherwise search.
   */
  public Target forProbe() {
    String fields =
        FieldSelector.parse(fieldSelector).requires("metadata.name")
            ? fieldSelector
            : fieldSelector + (fieldSelector.isEmpty() ? "" : ",") + "metadata.name=informer-probe";
    return new Target(
        cluster,
        type,
        type.namespaced() && namespace.isEmpty() ? "default" : namespace,
        labelSelector,
        fields,
        Content.METADATA);
  }

  @Override
  public String toString() {
    if (!type.namespaced()) {
      return printable(type) + ObjectId.in(cluster);
    }
    return printable(type)
        + (namespace.isEmpty() ? " in all namespaces" : " in namespace " + Text.quoted(namespace))
        + ObjectId.in(cluster);
  }
}
