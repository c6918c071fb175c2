package io.github.kubeinformer.internal.embedded;

import io.github.kubeinformer.internal.testcluster.Catalog;
import io.github.kubeinformer.internal.testcluster.Entry;
import java.util.Map;
import java.util.stream.Collectors;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * An object as its {@code scale} subresource shows it.
 *
 * @param paths where the object keeps the figures, as a CRD says it
 */
record Scale(JsonNode paths) {
  static final Shape SHAPE = new Shape(".Scale", null);

  ObjectNode of(Entry object) {
    ObjectNode json = object.json();
    ObjectNode scale = json.objectNode().put("apiVersion", "autoscaling/v1").put("kind", "Scale");
    scale.set(
        "metadata",
        json.deepCopy()
            .withObjectProperty("metadata")
            .retain("name", "namespace", "uid", "resourceVersion", "creationTimestamp"));
    int replicas =
        json.at(pointer("specReplicasPath")).asInt(Catalog.isBuiltIn(object.type()) ? 1 : 0);
    ObjectNode spec = scale.putObject("spec");
    if (replicas != 0) {
      spec.put("replicas", replicas);
    }
    ObjectNode status = scale.putObject("status");
    status.put("replicas", json.at(pointer("statusReplicasPath")).asInt(0));
    String selector =
        paths.has("labelSelectorPath") ? text(json.at(pointer("labelSelectorPath"))) : "";
    if (!selector.isEmpty()) {
      status.put("selector", selector);
    }
    return scale;
  }

  /** Returns the object with the scale's replicas, and on its conditions. */
  ObjectNode into(Entry object, ObjectNode scale) {
    ObjectNode changed = object.json().deepCopy();
    JsonPointer replicas = pointer("specReplicasPath");
    changed
        .withObject(replicas.head())
        .put(replicas.last().getMatchingProperty(), scale.at("/spec/replicas").asInt(0));
    changed
        .withObjectProperty("metadata")
        .setAll(scale.deepCopy().withObjectProperty("metadata").retain("uid", "resourceVersion"));
    return changed;
  }

  private JsonPointer pointer(String name) {
    return JsonPointer.compile(paths.path(name).asString("").replace('.', '/'));
  }

  private static String text(JsonNode selector) {
    if (!selector.isObject()) {
      return selector.asString("");
    } else if (!selector.path("matchExpressions").isEmpty()) {
      throw Refusal.beyondUs("the scale of an object that selects by expressions");
    }
    return (selector.has("matchLabels") ? selector.path("matchLabels") : selector)
        .propertyStream()
        .sorted(Map.Entry.comparingByKey())
        .map(label -> label.getKey() + "=" + label.getValue().asString(""))
        .collect(Collectors.joining(","));
  }
}
