package io.github.kubeinformer.internal.reconcile;

import static io.github.kubeinformer.internal.text.Text.printable;
import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PartialObjectMetadata;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.TerminalReconcileException;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.store.StoredObject;
import io.github.kubeinformer.internal.text.Text;
import io.github.kubeinformer.internal.transport.Reply;
import java.util.List;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.NullNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Writes statuses, as the difference from what was read: fields that the user's class lacks stay.
 * Confined to the run.
 */
record StatusWrites(Venue<?> venue, Writer writer, Binding binding, Memos memos) {

  /** Returns whether it sent anything. */
  boolean update(HasMetadata object) {
    if (object instanceof PartialObjectMetadata) {
      throw new TerminalReconcileException(
          "An object of a metadata-only informer has no status to write. Remove metadata-only.");
    }
    ObjectNode wanted = binding.toJson(object);
    CachedInformer<?> informer = informerOf(wanted);
    Address address = venue.address(requireNonNull(informer.lifecycle().type()), Json.key(wanted));
    venue.rights().need(informer, "status", "patch");
    venue.rights().need(informer, "", "get");
    JsonNode base = baseOf(informer, address, wanted);
    JsonNode before = statusOf(base, object);
    JsonNode after = wanted.path("status");
    // The memo of a child is under its address, so that of a status needs another.
    Address memo =
        venue.address(
            address.type(),
            new ResourceKey(address.key().namespace(), address.key().name() + "/status"));
    if (before.equals(after) || memos.holds(memo, memoOf(after, before))) {
      return false;
    }
    ObjectNode patch = Json.object();

    patch.set("status", Json.patch(before, after));
    Reply reply =
        writer.tryPatch(
            address,
            Json.metadata(wanted, "resourceVersion").isEmpty() ? base : wanted,
            patch,
            "status");
    if (reply.code() == 404 && writer.fetch(address).isPresent()) {
      throw new TerminalReconcileException(
          address
              + " has no status subresource. In its CustomResourceDefinition, give the version"
              + " 'subresources: {status: {}}'.");
    }
    JsonNode written =
        writer.accept(
            address, "write the status of", reply.code() == 404 ? Reply.conflict() : reply);
    object.getMetadata().setResourceVersion(Json.metadata(written, "resourceVersion"));
    JsonNode result = statusOf(written, object);
    if (!result.equals(after)) {
      memos.put(memo, memoOf(after, result));
    }
    return true;
  }

  private static WriteMemo memoOf(JsonNode asked, JsonNode result) {
    return new WriteMemo(
        Json.digest(Json.patch(NullNode.getInstance(), asked)),
        Json.digest(Json.patch(NullNode.getInstance(), result)));
  }

  /** Returns as much of a status as the user's class can hold. */
  private JsonNode statusOf(JsonNode json, HasMetadata like) {
    ObjectNode bound = binding.toJson(binding.bind(json, like.getClass()));
    dropUnstored(bound, json);
    return bound.path("status");
  }

  /** A class fills in what the server lacks, by a primitive, an initializer or initStatus. */
  private static void dropUnstored(JsonNode bound, JsonNode stored) {
    if (bound instanceof ObjectNode object) {
      object.retain(stored.propertyNames());
      object.forEachEntry((name, value) -> dropUnstored(value, stored.path(name)));
    }
  }

  private CachedInformer<?> informerOf(JsonNode object) {
    String apiVersion = object.path("apiVersion").asString("");
    String kind = object.path("kind").asString("");
    List<CachedInformer<?>> ofKind = venue.kinds().informersOf(apiVersion, kind);
    return ofKind.stream()
        .filter(informer -> Kinds.keepsWhole(informer, apiVersion))
        .filter(
            informer ->
                (informer.equals(venue.informer())
                        && Json.key(object).equals(writer.primary().key()))
                    || Kinds.covers(informer, object, false))
        .findFirst()
        .orElseThrow(
            () ->
                venue
                    .kinds()
                    .uncovered(
                        "the whole of " + printable(kind) + " " + Text.quoted(Json.key(object)),
                        apiVersion,
                        kind,
                        !ofKind.isEmpty()));
  }

  /** Returns the state that the user's object was read from, or else the server's. */
  private JsonNode baseOf(CachedInformer<?> informer, Address address, JsonNode wanted) {
    long version = Json.version(wanted);
    return writer
        .lastReply(address)
        .or(() -> informer.stored().get(address.key()).map(StoredObject::tree))
        .filter(known -> version < 0 || Json.version(known) == version)
        .or(() -> writer.fetch(address))
        .orElse(Json.object());
  }
}
