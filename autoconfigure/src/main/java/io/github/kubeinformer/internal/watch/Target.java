package io.github.kubeinformer.internal.watch;

import static io.github.kubeinformer.internal.text.Text.printable;

import io.github.kubeinformer.internal.text.Text;
import io.github.kubeinformer.internal.wire.Content;
import io.github.kubeinformer.internal.wire.ObjectAssembler;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/**
 * What one watch covers. Equal targets share a watch, so selectors are in canonical form.
 *
 * @param namespace empty for the whole cluster
 */
public record Target(
    ResourceType type,
    String namespace,
    String labelSelector,
    String fieldSelector,
    Content content) {

  List<String> path() {
    List<String> path = new ArrayList<>(ApiServer.groupPath(type.group(), type.version()));
    if (!namespace.isEmpty()) {
      path.addAll(List.of("namespaces", namespace));
    }
    path.add(type.plural());
    return path;
  }

  Map<String, String> query() {
    Map<String, String> query = new LinkedHashMap<>();
    query.put("labelSelector", labelSelector);
    query.put("fieldSelector", fieldSelector);
    return query;
  }

  /** The suffix is "List" for a list. */
  String accept(String suffix) {
    return content.isMetadataOnly()
        ? "application/json;as=PartialObjectMetadata"
            + suffix
            + ";g=meta.k8s.io;v=v1,application/json"
        : "application/json";
  }

  ObjectAssembler assembler() {
    return new ObjectAssembler(type.apiVersion(), type.kind(), content);
  }

  /** The cheapest list that this target's rights allow: RBAC may depend on the field selector. */
  Target forProbe() {
    return new Target(type, namespace, "", fieldSelector, Content.METADATA);
  }

  @Override
  public String toString() {
    if (!type.namespaced()) {
      return printable(type);
    }
    return printable(type)
        + (namespace.isEmpty() ? " in all namespaces" : " in namespace " + Text.quoted(namespace));
  }
}
