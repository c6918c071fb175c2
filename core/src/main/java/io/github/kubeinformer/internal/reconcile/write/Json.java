package io.github.kubeinformer.internal.reconcile.write;

import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.support.Text;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ThreadLocalRandom;
import java.util.function.Consumer;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.ObjectWriter;
import tools.jackson.databind.cfg.JsonNodeFeature;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.NullNode;
import tools.jackson.databind.node.ObjectNode;

/** The few things that are worked out from an object's JSON. */
public final class Json {
  private static final ObjectWriter CANONICAL =
      JsonMapper.shared().writer().with(JsonNodeFeature.WRITE_PROPERTIES_SORTED);

  /** Whoever edits a child cannot then choose an edit that keeps its fingerprint. */
  private static final long SEED = ThreadLocalRandom.current().nextLong();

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

  /** Returns zero for a kind that has none. */
  public static long generation(JsonNode object) {
    return object.path("metadata").path("generation").asLong(0);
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

  /** Tells whether it comes from a metadata-only informer. */
  public static boolean isOnlyMetadata(JsonNode object) {
    return object.path("kind").asString("").equals("PartialObjectMetadata");
  }

  /** Tells whether the second is the same object as the first, and at least as new. */
  static boolean isLaterStateOf(JsonNode earlier, JsonNode later) {
    return metadata(earlier, "uid").equals(metadata(later, "uid"))
        && version(later) >= version(earlier);
  }

  /**
   * Tells whether two states have the same owners, labels, and spec or data. If only the metadata
   * of one is known, the generation stands for the spec.
   */
  public static boolean hasSameIntent(JsonNode one, JsonNode other, boolean onlyMetadata) {
    return intentOf(one, onlyMetadata).equals(intentOf(other, onlyMetadata));
  }

  private static JsonNode intentOf(JsonNode object, boolean onlyMetadata) {
    ObjectNode intent =
        withMetadata(
            object, metadata -> metadata.retain("uid", "ownerReferences", "labels", "generation"));
    if (!onlyMetadata) {
      intent.withObjectProperty("metadata").remove("generation");
    }
    return onlyMetadata
        ? intent.retain("metadata")
        : intent.without(List.of("apiVersion", "kind", "status"));
  }

  /** Returns an object with one member replaced or removed. It shares the others. */
  public static ObjectNode with(JsonNode object, String name, JsonNode value) {
    ObjectNode copy = object().setAll((ObjectNode) object);
    return value.isMissingNode() ? copy.without(name) : copy.set(name, value);
  }

  /** Returns an object with a changed copy of its metadata. It shares the other members. */
  public static ObjectNode withMetadata(JsonNode object, Consumer<ObjectNode> change) {
    ObjectNode metadata =
        object.get("metadata") instanceof ObjectNode given ? given.deepCopy() : object();
    change.accept(metadata);
    return with(object, "metadata", metadata);
  }

  /** Returns an object with a finalizer, or without. A patch can only replace the whole list. */
  public static JsonNode withFinalizer(JsonNode object, String name, boolean present) {
    return finalizers(object).contains(name) == present
        ? object
        : withMetadata(
            object,
            metadata -> {
              ArrayNode names = metadata.withArrayProperty("finalizers");
              if (present) {
                names.add(name);
              } else {
                names.removeIf(other -> other.asString("").equals(name));
              }
            });
  }

  /**
   * Stands for the content, which need then not be kept. Clusters store it, so it never changes.
   */
  public static long digest(JsonNode node) {
    UUID hash =
        UUID.nameUUIDFromBytes(
            CANONICAL.writeValueAsBytes(node.isMissingNode() ? NullNode.getInstance() : node));
    return hash.getMostSignificantBits() ^ hash.getLeastSignificantBits();
  }

  /** Like {@link #digest}, but far quicker, and only for comparing within this process. */
  @SuppressWarnings("EnumOrdinal") // It is never stored.
  public static long fingerprint(JsonNode node) {
    long hash = SEED + node.getNodeType().ordinal();
    if (node.isObject()) {
      // A sum, so that the order of the members does not matter.
      for (Map.Entry<String, JsonNode> member : node.properties()) {
        hash += mix(fingerprint(member.getValue()), member.getKey());
      }
    } else if (node.isArray()) {
      for (JsonNode item : node) {
        hash = mix(hash, fingerprint(item));
      }
    } else {
      hash = mix(hash, node.asString(""));
    }
    return hash;
  }

  private static long mix(long hash, String text) {
    long mixed = mix(hash, text.length());
    for (int i = 0; i < text.length(); i++) {
      mixed = mix(mixed, text.charAt(i));
    }
    return mixed;
  }

  private static long mix(long hash, long value) {
    long product = (hash * 31 + value + 1) * 0x9E3779B97F4A7C15L;
    return product ^ (product >>> 29);
  }

  /** Removes the members that are null, at any depth. */
  public static JsonNode withoutNulls(JsonNode node) {
    if (node instanceof ObjectNode object) {
      object.removeNulls();
    }
    node.forEach(Json::withoutNulls);
    return node;
  }

  /** Returns the merge patch from one value to another. A null in either counts as no value. */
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
