package io.github.kubeinformer.internal.reconcile.children;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.kubeinformer.ApplyOption;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.TerminalReconcileException;
import io.github.kubeinformer.internal.client.resource.BuiltIns;
import io.github.kubeinformer.internal.client.resource.ResourceType;
import io.github.kubeinformer.internal.client.wire.AppliedFields;
import io.github.kubeinformer.internal.reconcile.write.Address;
import io.github.kubeinformer.internal.reconcile.write.Applier;
import io.github.kubeinformer.internal.reconcile.write.Json;
import io.github.kubeinformer.internal.reconcile.write.WriteLog;
import java.util.Base64;
import java.util.EnumSet;
import java.util.List;
import java.util.Set;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.NullNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * A child as it is to be applied: with its namespace and owner, and without the server's fields.
 */
record Desired(Address address, ObjectNode json, Tie tie, Set<ApplyOption> options) {
  private static final List<String> SETTABLE =
      List.of("name", "labels", "annotations", "finalizers", "ownerReferences");

  /** Maps that several managers share, so that another's key is no change to ours. */
  private static final Set<String> SHARED_MAPS =
      Set.of("labels", "annotations", "data", "binaryData");

  /** A child without a namespace is in its owner's. */
  static Address addressOf(JsonNode child, String cluster, ResourceType type, Address owner) {
    ResourceKey given = Json.key(child);
    String namespace = given.namespace().isEmpty() ? owner.key().namespace() : given.namespace();
    return new Address(
        cluster, type, new ResourceKey(type.namespaced() ? namespace : "", given.name()));
  }

  /** Takes over the child's JSON. */
  static Desired of(
      ObjectNode child,
      Address address,
      Tie tie,
      Set<ApplyOption> options,
      Address owner,
      String uid) {
    checkPlace(address, owner);
    if (options.contains(ApplyOption.RECREATE)
        && (options.contains(ApplyOption.ONCE) || options.contains(ApplyOption.RETAIN))) {
      throw new TerminalReconcileException(
          address
              + " cannot have RECREATE beside ONCE or RETAIN: it would delete what those keep."
              + " Remove one of them.");
    }
    if (address.type().toString().equals("jobs.batch")
        && child.path("spec").hasNonNull("ttlSecondsAfterFinished")) {
      throw new TerminalReconcileException(
          address
              + " has ttlSecondsAfterFinished, so it would be applied and run again each time that"
              + " Kubernetes removes it. Leave that field out, and remove the finished Job with"
              + " prune or delete.");
    }
    child.remove("status");
    // Only a custom resource can store a null, as Helm values do to remove a default.
    Json.withoutNulls(BuiltIns.hasGroup(address.type().group()) ? child : child.path("metadata"));
    ObjectNode metadata = child.withObjectProperty("metadata").retain(SETTABLE);
    if (address.type().namespaced()) {
      metadata.put("namespace", address.key().namespace());
    }
    // The user may have started from another child's metadata, or from this one's in the cache.
    if (metadata.get("annotations") instanceof ObjectNode annotations) {
      annotations.remove(
          annotations.propertyNames().stream()
              .filter(key -> key.startsWith(Applier.ANNOTATION_PREFIX))
              .toList());
    }
    if (metadata.get("ownerReferences") instanceof ArrayNode owners) {
      owners.removeIf(other -> other.path("uid").asString("").equals(uid));
    }
    if (Json.controller(child).isPresent()) {
      throw new TerminalReconcileException(
          address
              + " names a controller of its own. Leave that to apply, which sets "
              + owner
              + ".");
    }
    if (tie == Tie.LABEL || !options.contains(ApplyOption.RETAIN)) {
      tie.put(metadata, address, owner, uid);
    }
    if (address.type().isSecret()) {
      // The server turns stringData into data, whose keys an apply would then never remove.
      child
          .path("stringData")
          .forEachEntry(
              (key, text) ->
                  child
                      .withObjectProperty("data")
                      .put(
                          key,
                          Base64.getEncoder().encodeToString(text.asString("").getBytes(UTF_8))));
      child.remove("stringData");
    }
    return new Desired(address, child, tie, options);
  }

  /**
   * Keeps the existing child's text of the same mark, so that no child is rewritten for its format.
   */
  Desired with(Mark mark, JsonNode existing) {
    String key = mark.applier().annotation();
    String stored = existing.path("metadata").path("annotations").path(key).asString("");
    String ours = mark.text();
    String text =
        stored.isEmpty() || stored.equals(ours) || !mark.isStoredAs(stored) ? ours : stored;
    return new Desired(
        address,
        Json.withMetadata(
            json, metadata -> metadata.withObjectProperty("annotations").put(key, text)),
        tie,
        options);
  }

  /**
   * Returns the same without the reference by which Kubernetes would delete the child with its
   * owner.
   */
  Desired retained(String ownerUid) {
    ObjectNode untied =
        Json.withMetadata(
            json,
            metadata -> {
              if (metadata
                  .withArrayProperty("ownerReferences")
                  .removeIf(owner -> owner.path("uid").asString("").equals(ownerUid))
                  .isEmpty()) {
                metadata.remove("ownerReferences");
              }
            });
    Set<ApplyOption> more = EnumSet.of(ApplyOption.RETAIN);
    more.addAll(options);
    return new Desired(address, untied, tie, more);
  }

  /**
   * Returns the same with the live child's values in some fields, and never in the metadata.
   *
   * @param fields paths as the server names them in a refusal; none stands for all fields
   */
  Desired withValuesOf(JsonNode live, List<String> fields) {
    ObjectNode changed = json.deepCopy();
    for (String field : fields.isEmpty() ? List.copyOf(json.propertyNames()) : fields) {
      JsonPointer path =
          JsonPointer.compile("/" + field.replaceFirst("\\[.*", "").replace('.', '/'));
      if (!field.isEmpty()
          && !field.startsWith("metadata")
          && !json.at(path).isMissingNode()
          && changed.at(path.head()) instanceof ObjectNode parent) {
        parent.set(
            path.last().getMatchingProperty(),
            Json.withoutNulls(partOf(live.at(path), json.at(path), false).deepCopy()));
      }
    }
    return new Desired(address, changed, tie, options);
  }

  /**
   * Takes over the existing child's reference to the owner as it is. An apply of any other form
   * would make the reference ours alone, and it would be removed when we withdraw.
   */
  Desired withReferenceOf(JsonNode existing, String ownerUid) {
    if (referencesTo(ownerUid, json).isEmpty()) {
      return this;
    }
    ObjectNode shared = Json.withMetadata(json, metadata -> {});
    putReferences(shared, ownerUid, existing);
    return new Desired(address, shared, tie, options);
  }

  /** A Secret gets no digest, from which its content could be guessed. */
  Mark.Terms terms(boolean guest) {
    boolean digested = has(ApplyOption.RECREATE) && !address.type().isSecret();
    return new Mark.Terms(
        guest,
        has(ApplyOption.RETAIN),
        has(ApplyOption.ONCE),
        digested ? Long.toHexString(Json.digest(content())) : "");
  }

  private JsonNode content() {
    return Json.with(json, "metadata", MissingNode.getInstance());
  }

  boolean has(ApplyOption option) {
    return options.contains(option);
  }

  /**
   * Returns an existing child with our mark and our tie to the owner, and with nothing else
   * changed.
   */
  ObjectNode tied(JsonNode existing, String ownerUid) {
    ObjectNode tied = Json.withMetadata(existing, metadata -> {});
    ObjectNode metadata = tied.withObjectProperty("metadata");
    json.at("/metadata/annotations")
        .propertyStream()
        .filter(mark -> mark.getKey().startsWith(Applier.ANNOTATION_PREFIX))
        .forEach(
            mark -> metadata.withObjectProperty("annotations").set(mark.getKey(), mark.getValue()));
    if (tie == Tie.LABEL) {
      metadata.withObjectProperty("labels").put(Tie.OWNER_LABEL, ownerUid);
    }
    if (changesReference(existing, ownerUid)) {
      putReferences(tied, ownerUid, json);
    }
    return tied;
  }

  private static void putReferences(ObjectNode child, String ownerUid, JsonNode from) {
    child
        .withArray("/metadata/ownerReferences")
        .removeIf(owner -> owner.path("uid").asString("").equals(ownerUid))
        .addAll(referencesTo(ownerUid, from));
  }

  /** Tells whether applying this would add, change or remove the reference to the owner. */
  boolean changesReference(JsonNode existing, String ownerUid) {
    return tie == Tie.REFERENCE
        && !referencesTo(ownerUid, json).equals(referencesTo(ownerUid, existing));
  }

  private static List<JsonNode> referencesTo(String uid, JsonNode child) {
    return child
        .at("/metadata/ownerReferences")
        .valueStream()
        .filter(owner -> owner.path("uid").asString("").equals(uid))
        .toList();
  }

  private static void checkPlace(Address child, Address owner) {
    if (child.anyVersion().equals(owner.anyVersion())) {
      throw new TerminalReconcileException(
          owner + " cannot be its own child. Change it with edit, or with updateStatus.");
    } else if (child.type().namespaced() && child.key().namespace().isEmpty()) {
      throw new TerminalReconcileException(
          child + " needs a namespace, since its owner " + owner + " has none.");
    }
  }

  /**
   * Returns the digest that would say that this was applied and left the child so.
   *
   * @param applied our entry of its {@link AppliedFields}, which alone show that another has added
   *     to a value that is replaced whole
   * @param whole the child's state has more than its metadata
   */
  WriteLog.Digest digest(JsonNode child, JsonNode applied, boolean whole) {
    ObjectNode seen = Json.object().put("uid", Json.metadata(child, "uid"));
    if (whole) {
      seen.set("fields", partOf(child, json, false))
          .set("owned", applied.isMissingNode() ? null : applied);
    } else {
      String generation = Json.metadata(child, "generation");
      seen.put("age", generation.isEmpty() ? Json.metadata(child, "resourceVersion") : generation)
          .set("fields", partOf(child.path("metadata"), json.path("metadata"), true));
    }
    return WriteLog.Digest.of(json, seen);
  }

  /**
   * Returns the part of a value that an apply of the given shape may own. Only a schema could tell
   * exactly, so this errs towards more: all of a list, and all of a map of plain values, such as a
   * selector, which an apply replaces whole.
   */
  private static JsonNode partOf(JsonNode actual, JsonNode shape, boolean shared) {
    if (!shape.isObject() || (!shared && shape.valueStream().allMatch(JsonNode::isValueNode))) {
      return actual.isMissingNode() ? NullNode.getInstance() : actual;
    }
    ObjectNode part = Json.object();
    shape.forEachEntry(
        (name, inner) ->
            part.set(name, partOf(actual.path(name), inner, SHARED_MAPS.contains(name))));
    return part;
  }
}
