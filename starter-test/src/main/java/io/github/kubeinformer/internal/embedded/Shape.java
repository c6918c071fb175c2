package io.github.kubeinformer.internal.embedded;

import java.util.List;
import java.util.Set;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * One place in an object, and how what is there merges. A CRD's schema says so for its objects. For
 * built-in kinds, the tables here hold what the real server's OpenAPI document says.
 *
 * @param path the kind and the fields down to here, each after a dot
 * @param schema null in a built-in kind, and in any kind's metadata
 */
record Shape(String path, @Nullable JsonNode schema) {
  /** The key of a list whose items are their own keys. */
  static final String ITSELF = "*";

  /**
   * Each line: the keys of a list's items in an apply, their key in a strategic patch, and the ends
   * of the paths of such lists. Other lists, and those with a dash for a key, are replaced whole.
   */
  private static final String LISTS =
      """
      * * metadata.finalizers podCIDRs
      * - failed succeeded validationActions volumeLifecycleModes
      - ip hostIPs
      - type Job.status.conditions
      containerPort,protocol containerPort containers.ports ephemeralContainers.ports \
      initContainers.ports
      devicePath devicePath volumeDevices
      driver,device,pool,shareID - status.devices
      ip ip hostAliases podIPs
      mountPath mountPath volumeMounts
      name - claims
      name name containers drivers env ephemeralContainers initContainers matchConditions \
      resourceClaimStatuses resourceClaims schedulingGates secrets spec.imagePullSecrets variables \
      volumes webhooks
      port,protocol port spec.ports
      topologyKey,whenUnsatisfiable topologyKey topologySpreadConstraints
      type - CertificateSigningRequest.status.conditions CustomResourceDefinition.status.conditions \
      ValidatingAdmissionPolicy.status.conditions devices.conditions
      type type addresses conditions
      uid uid ownerReferences reservedFor
      """;

  private static final List<List<String>> LINES =
      LISTS.lines().map(line -> List.of(line.split(" ", -1))).toList();

  /** The fields whose object has one owner, and is replaced whole by an apply. */
  private static final Set<String> ATOMIC =
      Traits.words(
          """
          configMapKeyRef controllerExpandSecretRef controllerPublishSecretRef dataSource fieldRef
          fileKeyRef involvedObject labelSelector matchConstraints matchResources namespaceSelector
          nodeExpandSecretRef nodePublishSecretRef nodeSelector nodeStageSecretRef nodeTopology
          objectSelector paramKind paramRef podSelector port regarding related required
          requiredDuringSchedulingIgnoredDuringExecution resource resourceFieldRef roleRef
          scopeSelector secretKeyRef secretRef selector
          """);

  /** A list's items have the shape of the list. */
  Shape field(String name) {
    if (schema == null || (name.equals("metadata") && path.lastIndexOf('.') == 0)) {
      return new Shape(path + "." + name, null);
    }
    JsonNode object = schema.has("items") ? schema.path("items") : schema;
    JsonNode declared = object.path("properties").path(name);
    return new Shape(
        path + "." + name, declared.isObject() ? declared : object.path("additionalProperties"));
  }

  boolean isAtomicObject() {
    return schema == null
        ? ATOMIC.contains(path.substring(path.lastIndexOf('.') + 1))
        : schema.path("x-kubernetes-map-type").asString("").equals("atomic");
  }

  /** Returns what tells a list's items apart in an apply; nothing if it is replaced whole. */
  List<String> applyKeys() {
    if (schema == null) {
      return column(0);
    }
    return schema.path("x-kubernetes-list-type").asString("").equals("set")
        ? List.of(ITSELF)
        : schema.path("x-kubernetes-list-map-keys").valueStream().map(JsonNode::asString).toList();
  }

  List<String> strategicKeys() {
    return column(1);
  }

  /** Returns an item's keys as text. A key that is left out has the server's default. */
  String identify(JsonNode item, List<String> keys) {
    return keys.stream()
        .map(
            key ->
                key.equals(ITSELF)
                    ? item.toString()
                    : item.hasNonNull(key) ? item.path(key).asString("") : defaultOf(key))
        .toList()
        .toString();
  }

  private String defaultOf(String key) {
    JsonNode declared = field(key).schema();
    return declared != null
        ? declared.path("default").asString("")
        : key.equals("protocol") ? "TCP" : "";
  }

  private List<String> column(int index) {
    return LINES.stream()
        .filter(line -> line.stream().skip(2).anyMatch(end -> path.endsWith("." + end)))
        .findFirst()
        .map(line -> line.get(index))
        .filter(keys -> !keys.equals("-"))
        .map(keys -> List.of(keys.split(",", -1)))
        .orElse(List.of());
  }
}
