package io.github.kubeinformer.internal.embedded;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.kubeinformer.internal.embedded.FieldOwners.Owned;
import io.github.kubeinformer.internal.embedded.FieldOwners.Writer;
import io.github.kubeinformer.internal.testcluster.Entry;
import java.util.Base64;
import java.util.List;
import java.util.Optional;
import java.util.UUID;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The rules by which the real server creates and changes objects, for one request. Each method
 * returns the object as it then is. Confined to the server's lock.
 *
 * @param writer its subresource is {@link #WHOLE} for a test's own write
 */
record Writes(Storage storage, Traits traits, Writer writer, boolean dryRun) {
  /** Sets the status with the rest, which no request can. */
  static final String WHOLE = "*";

  private static final List<String> SERVERS_OWN =
      List.of(
          "uid",
          "resourceVersion",
          "generation",
          "creationTimestamp",
          "deletionTimestamp",
          "deletionGracePeriodSeconds");

  Entry create(Entry wanted) {
    ObjectNode object = normal(wanted.json());
    if (traits.hasStatus() && !traits.is("Node") && !writer.subresource().equals(WHOLE)) {
      object.remove("status");
    }
    ObjectNode metadata = object.withObjectProperty("metadata").without(SERVERS_OWN);
    String uid = UUID.randomUUID().toString();
    if (wanted.key().name().isEmpty()) {
      if (wanted.metadata("generateName").isEmpty()) {
        throw Refusal.invalid(wanted, "it needs a name or a generateName");
      }
      metadata.put("name", wanted.metadata("generateName") + uid.substring(0, 5));
    }
    metadata.put("uid", uid).put("creationTimestamp", storage.now());
    if (traits.hasGeneration()) {
      metadata.put("generation", 1);
    }
    Entry created = Entry.of(traits.type(), object);
    Optional<Entry> namesake = storage.get(created);
    if (namesake.isPresent()) {
      if (dryRun) {
        new SafeChanges(namesake.get(), object).check();
      }
      throw Refusal.about(created, 409, "AlreadyExists", "already exists");
    }
    ObjectNode owned = writer.applies() ? named(wanted) : object;
    return store(
        created, FieldOwners.NONE.afterUpdate(writer, object.objectNode(), owned, traits.shape()));
  }

  Entry update(Entry live, ObjectNode wanted) {
    ObjectNode next = admit(live, wanted);
    return commit(
        live, next, storage.ownersOf(live).afterUpdate(writer, live.json(), next, traits.shape()));
  }

  Entry apply(Entry wanted, boolean force) {
    Optional<Entry> found = storage.get(wanted);
    if (found.isEmpty() && !writer.subresource().isEmpty()) {
      throw Refusal.notFound(wanted);
    } else if (found.isEmpty() && !wanted.uid().isEmpty()) {
      throw Refusal.conflict(wanted, "it names a UID, and there is no such object");
    } else if (found.isEmpty()) {
      return create(wanted);
    }
    Entry live = found.get();
    Owned result = storage.ownersOf(live).apply(writer, live, named(wanted), force, traits.shape());
    return commit(live, admit(live, result.object()), result.owners());
  }

  /** Returns what an apply owns, which need not be stored: a Secret's stringData is not. */
  private ObjectNode named(Entry wanted) {
    ObjectNode named = wanted.json().deepCopy();
    if (writer.subresource().equals("status")) {
      named.retain("metadata", "status").withObjectProperty("metadata").retain(SERVERS_OWN);
    } else if (traits.hasStatus()) {
      named.remove("status");
    }
    return named;
  }

  /** Returns what is to be stored of a change. */
  private ObjectNode admit(Entry live, ObjectNode proposal) {
    Entry wanted = Entry.of(traits.type(), proposal);
    String version = wanted.metadata("resourceVersion");
    if (!wanted.key().equals(live.key())) {
      throw Refusal.badRequest("The object's name or namespace is not that in the URL.");
    } else if (!version.isEmpty() && !version.equals(live.metadata("resourceVersion"))) {
      throw Refusal.conflict(live, "the object has been modified");
    } else if (!wanted.uid().isEmpty() && !wanted.uid().equals(live.uid())) {
      throw Refusal.invalid(live, "metadata.uid: field is immutable");
    }
    boolean ofStatus = writer.subresource().equals("status");
    ObjectNode next = normal(ofStatus ? live.json() : proposal);
    if (traits.hasStatus() && !writer.subresource().equals(WHOLE)) {
      copy(ofStatus ? normal(proposal) : live.json(), next, "status");
    }
    ObjectNode metadata = next.withObjectProperty("metadata");
    SERVERS_OWN.forEach(field -> copy(live.json().path("metadata"), metadata, field));
    if (live.isDeleting()
        && !live.finalizers().containsAll(Entry.of(traits.type(), next).finalizers())) {
      throw Refusal.invalid(live, "no new finalizers can be added if the object is being deleted");
    }
    if (writer.subresource().isEmpty()) {
      ImmutableFields.check(live, next);
    }
    if (traits.hasGeneration() && !traits.intent(next).equals(traits.intent(live.json()))) {
      metadata.put("generation", metadata.path("generation").asInt(0) + 1);
    }
    return next;
  }

  private Entry commit(Entry live, ObjectNode next, FieldOwners owners) {
    Entry changed = Entry.of(traits.type(), next);
    if (!Deletions.isOver(changed, writer.subresource())) {
      boolean same = next.equals(live.json()) && owners.equals(storage.ownersOf(live));
      return same ? live : store(changed, owners);
    } else if (!dryRun) {
      storage.remove(live);
    }
    return changed;
  }

  private Entry store(Entry object, FieldOwners owners) {
    if (!dryRun) {
      storage.put(object, owners);
    }
    return object;
  }

  /** Returns a copy without what the real server would not keep. */
  private ObjectNode normal(ObjectNode given) {
    ObjectNode object = given.deepCopy();
    object.put("apiVersion", traits.type().apiVersion()).put("kind", traits.type().kind());
    object
        .withObjectProperty("metadata")
        .removeIf(value -> value.isNull() || (value.isContainer() && value.isEmpty()))
        .remove("managedFields");
    if (traits.is("Secret")) {
      object
          .path("stringData")
          .forEachEntry(
              (key, text) ->
                  object
                      .withObjectProperty("data")
                      .put(
                          key,
                          Base64.getEncoder().encodeToString(text.asString("").getBytes(UTF_8))));
      object.remove("stringData");
    }
    if (traits.is("Secret") || traits.is("ConfigMap")) {
      object.removeIf(value -> value.isObject() && value.isEmpty());
    }
    return object.removeNulls();
  }

  private static void copy(JsonNode from, ObjectNode to, String field) {
    if (from.has(field)) {
      to.set(field, from.path(field).deepCopy());
    } else {
      to.remove(field);
    }
  }
}
