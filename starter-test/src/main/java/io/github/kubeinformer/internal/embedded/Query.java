package io.github.kubeinformer.internal.embedded;

import io.github.kubeinformer.internal.client.resource.FieldSelector;
import io.github.kubeinformer.internal.client.resource.LabelSelector;
import io.github.kubeinformer.internal.client.resource.ResourceType;
import io.github.kubeinformer.internal.testcluster.Entry;
import java.util.List;
import java.util.Map;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * What a request is about.
 *
 * @param namespace empty for all, as the name is
 */
record Query(
    ResourceType type, String namespace, String name, LabelSelector labels, FieldSelector fields) {
  boolean matches(@Nullable Entry entry) {
    return entry != null
        && entry.type().toString().equals(type.toString())
        && List.of("", entry.key().namespace()).contains(namespace)
        && List.of("", entry.key().name()).contains(name)
        && labels.matches(labelsOf(entry))
        && fields.matches(field -> valueOf(entry, field));
  }

  /** The two flags that can be selected on are false where they are left out. */
  private static String valueOf(Entry entry, String field) {
    JsonNode value = entry.json().at("/" + field.replace('.', '/'));
    boolean isFlag = List.of("spec.hostNetwork", "spec.unschedulable").contains(field);
    return value.asString(isFlag ? "false" : "");
  }

  /** Returns a copy at the API version that was asked for. */
  ObjectNode show(Entry entry) {
    return entry.json().deepCopy().put("apiVersion", type.apiVersion());
  }

  /** Returns an object with nothing but a version, as a list or a bookmark has. */
  ObjectNode versioned(String kindSuffix, long version) {
    ObjectNode object =
        JsonMapper.shared()
            .createObjectNode()
            .put("apiVersion", type.apiVersion())
            .put("kind", type.kind() + kindSuffix);
    object.putObject("metadata").put("resourceVersion", Long.toString(version));
    return object;
  }

  private static Map<String, String> labelsOf(Entry entry) {
    return entry
        .json()
        .at("/metadata/labels")
        .propertyStream()
        .collect(Collectors.toMap(Map.Entry::getKey, label -> label.getValue().asString("")));
  }
}
