package io.github.kubeinformer.internal.embedded;

import io.github.kubeinformer.internal.testcluster.Entry;
import java.util.Map;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** The fields of built-in kinds that the real server lets no update change. */
final class ImmutableFields {

  private static final Map<String, String> BY_RESOURCE =
      Map.of(
          "jobs.batch", "spec.template spec.selector spec.completionMode spec.podFailurePolicy",
          "deployments.apps", "spec.selector",
          "daemonsets.apps", "spec.selector",
          "replicasets.apps", "spec.selector",
          "statefulsets.apps",
              "spec.selector spec.serviceName spec.podManagementPolicy spec.volumeClaimTemplates",
          "services", "spec.clusterIP",
          "persistentvolumeclaims",
              "spec.accessModes spec.storageClassName spec.volumeMode spec.volumeName"
                  + " spec.selector",
          "secrets", "type",
          "rolebindings.rbac.authorization.k8s.io", "roleRef",
          "clusterrolebindings.rbac.authorization.k8s.io", "roleRef");

  private ImmutableFields() {}

  /**
   * This server adds no defaults, so a field that is set or dropped may be no change on a real one.
   */
  static void check(Entry live, JsonNode next) {
    String resource = live.type().toString();
    boolean sealed =
        live.json().path("immutable").asBoolean(false)
            && Set.of("secrets", "configmaps").contains(resource);
    for (String field :
        (BY_RESOURCE.getOrDefault(resource, "") + (sealed ? " data binaryData immutable" : ""))
            .strip()
            .split(" ", -1)) {
      String pointer = "/" + field.replace('.', '/');
      JsonNode before = live.json().at(pointer);
      JsonNode after = next.at(pointer);
      if (!before.equals(after) && (sealed || !(before.isMissingNode() || after.isMissingNode()))) {
        throw Refusal.invalid(live, field + ": field is immutable");
      }
    }
    if (resource.equals("pods") && !fixedPartOf(live.json()).equals(fixedPartOf(next))) {
      throw Refusal.invalid(live, "spec.containers: only the images of a pod may change");
    }
  }

  private static JsonNode fixedPartOf(JsonNode pod) {
    JsonNode containers = pod.at("/spec/containers").deepCopy();
    containers.forEach(container -> ((ObjectNode) container).remove("image"));
    return containers;
  }
}
