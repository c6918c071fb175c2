package io.github.kubeinformer.internal.testcluster;

import static io.github.kubeinformer.internal.support.Text.printable;

import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.resource.ResourceType;
import io.github.kubeinformer.internal.support.Text;
import java.util.List;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** One state of one object. The JSON is never changed. */
public record Entry(ResourceType type, ResourceKey key, ObjectNode json) {
  /** The finalizer that holds a CRD while it has objects. */
  public static final String CRD_CLEAN_UP = "customresourcecleanup.apiextensions.k8s.io";

  public static Entry of(ResourceType type, ObjectNode json) {
    JsonNode metadata = json.path("metadata");
    return new Entry(
        type,
        new ResourceKey(
            metadata.path("namespace").asString(""), metadata.path("name").asString("")),
        json);
  }

  /** Returns an object with nothing but its kind and name. */
  public static Entry named(ResourceType type, ResourceKey key) {
    ObjectNode json = JsonMapper.shared().createObjectNode();
    json.put("apiVersion", type.apiVersion()).put("kind", type.kind());
    json.putObject("metadata").put("name", key.name());
    return new Entry(type, key, json);
  }

  /** Its place in the server, whichever API version is asked for. */
  public String address() {
    return type + "/" + key;
  }

  public List<String> path(String... subresource) {
    return Stream.of(type.path(key.namespace()), List.of(key.name()), List.of(subresource))
        .flatMap(List::stream)
        .toList();
  }

  public String metadata(String field) {
    return json.path("metadata").path(field).asString("");
  }

  public String uid() {
    return metadata("uid");
  }

  public boolean isDeleting() {
    return !metadata("deletionTimestamp").isEmpty();
  }

  public List<String> finalizers() {
    return json.at("/metadata/finalizers").valueStream().map(name -> name.asString("")).toList();
  }

  public List<JsonNode> owners() {
    return json.at("/metadata/ownerReferences").valueStream().toList();
  }

  public boolean isCrd() {
    return type.equals(Catalog.CRDS);
  }

  public boolean isNamespace() {
    return type.equals(Catalog.NAMESPACES);
  }

  /** Tells whether this is the other's namespace or CRD. */
  public boolean contains(Entry other) {
    return (isNamespace() && key.name().equals(other.key.namespace()))
        || (isCrd() && key.name().equals(other.type.toString()));
  }

  /** Shows no content. */
  @Override
  public String toString() {
    return printable(type.kind()) + " " + Text.quoted(key);
  }
}
