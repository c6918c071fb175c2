package io.github.kubeinformer.internal.reconcile.write;

import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.support.Text;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.cfg.JsonNodeFeature;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.NullNode;
import tools.jackson.databind.node.ObjectNode;

/** The few things that are worked out from an object's JSON. */
public final class Json {
  private static final ObjectWriter CANONICAL =
      JsonMapper.shared().writer().with(JsonNodeFeature.WRITE_PROPERTIES_SORTED);

  private Json() {}

  public static ObjectNode object() {
    return JsonMapper.shared().createObjectNode();
  }

  public static ResourceKey key(JsonNode object) {
    return new ResourceKey(metadata(object, "namespace"), metadata(object, "name"));
  }

  public static String metadata(JsonNode object, String field) {
    return object.path("metadata").path(field).asString("");
  }

  public static String groupOf(String apiVersion) {
    return apiVersion.substring(0, Math.max(0, apiVersion.indexOf('/')));
  }

  static Map<String, String> labels(JsonNode object) {
    Map<String, String> labels = new HashMap<>();
    object.at("/metadata/labels").forEachEntry((key, value) -> labels.put(key, value.asString("")));
    return labels;
  }

  public static long version(JsonNode object) {
    return Text.number(metadata(object, "resourceVersion"));
  }

  public static boolean isDeleting(JsonNode object) {
    return !metadata(object, "deletionTimestamp").isEmpty();
  }

  public static List<String> finalizers(JsonNode object) {
    return object.at("/metadata/finalizers").valueStream().map(name -> name.asString("")).toList();
  }

  /** Returns the owner reference of its controller. */
  public static Optional<JsonNode> controller(JsonNode object) {
    return object
        .at("/metadata/ownerReferences")
        .valueStream()
        .filter(owner -> owner.path("controller").asBoolean(false))
        .findFirst();
  }

  /** Stands for the content, which need then not be kept. */
  public static long digest(JsonNode node) {
    UUID hash = UUID.nameUUIDFromBytes(CANONICAL.writeValueAsBytes(node));
    return hash.getMostSignificantBits() ^ hash.getLeastSignificantBits();
  }

  /** Removes the members that are null, at any depth. */
  public static JsonNode withoutNulls(JsonNode node) {
    if (node instanceof ObjectNode object) {
      object.removeNulls();
    }
    node.forEach(Json::withoutNulls);
    return node;
  }

  /** Returns the merge patch from one value to another, neither of which has nulls. */
  public static JsonNode patch(JsonNode from, JsonNode to) {
    if (!from.isObject() || !to.isObject()) {
      return to.isMissingNode() ? NullNode.getInstance() : to;
    }
    ObjectNode patch = object();
    Stream.concat(from.propertyNames().stream(), to.propertyNames().stream())
        .filter(name -> !from.path(name).equals(to.path(name)))
        .forEach(name -> patch.set(name, patch(from.path(name), to.path(name))));
    return patch;
  }
}
