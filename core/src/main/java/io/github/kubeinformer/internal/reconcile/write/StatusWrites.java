package io.github.kubeinformer.internal.reconcile.write;

import static io.github.kubeinformer.internal.support.Text.printable;
import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PartialObjectMetadata;
import io.github.kubeinformer.TerminalReconcileException;
import io.github.kubeinformer.internal.client.Reply;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.store.StoredObject;
import io.github.kubeinformer.internal.support.Text;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BinaryOperator;
import java.util.function.Supplier;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.NullNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Writes statuses, as the difference from what was read: fields that the user's class lacks stay.
 * Confined to the run.
 */
public final class StatusWrites {

  /**
   * What the library adds to the status of the run's own object.
   *
   * @param kept takes the user's status and the one that was read, and restores what is not the
   *     user's
   * @param added takes the whole status that is about to be written
   */
  public record Additions(BinaryOperator<JsonNode> kept, UnaryOperator<JsonNode> added) {
    public static final Additions NONE =
        new Additions((given, read) -> given, UnaryOperator.identity());
  }

  private static final int MOST_TRIES = 5;

  private final RunContext run;
  private final InformerLookup lookup;
  private final Writer writer;

  /** For each object that has changed under the run, the state that the user's copy stands for. */
  private final Map<Address, JsonNode> overtaken = new HashMap<>(0);

  public StatusWrites(RunContext run) {
    this.run = run;
    this.lookup = run.lookup();
    this.writer = run.writer();
  }

  /** Returns whether it sent anything. */
  public boolean update(HasMetadata object, Additions ofOwnObject) {
    if (object instanceof PartialObjectMetadata) {
      throw new TerminalReconcileException(
          "An object of a metadata-only informer has no status to write. Remove metadata-only.");
    }
    JsonNode wanted = Json.withoutNulls(run.binding().toJson(object));
    CachedInformer<?> informer = informerOf(wanted);
    Address address = lookup.address(requireNonNull(informer.cache().type()), Json.key(wanted));
    run.rights().need(informer, "status", "patch");
    run.rights().need(informer, "", "get");
    JsonNode base = baseOf(informer, address, wanted);
    JsonNode before = statusOf(base, object);
    Additions additions =
        address.anyVersion().equals(writer.primary().anyVersion()) ? ofOwnObject : Additions.NONE;
    JsonNode after = additions.kept().apply(wanted.path("status"), before);
    Address memo = address.ofPart("status");
    if (before.equals(after) || run.memos().holds(memo, memoOf(after, before))) {
      return false;
    }
    if (Json.version(wanted) >= 0 && Json.version(wanted) != Json.version(base)) {
      // Without the state that the user began with, our changes cannot be told from others'.
      writer.accept(address, "write the status of", Reply.conflict());
    }
    JsonNode status = additions.added().apply(StatusMerge.edit(base.path("status"), before, after));
    JsonNode written = write(address, base, status);
    if (!overtaken.containsKey(address)) {
      object.getMetadata().setResourceVersion(Json.metadata(written, "resourceVersion"));
    }
    JsonNode result = statusOf(written, object);
    JsonNode asked = additions.kept().apply(wanted.path("status"), result);
    if (!result.equals(asked)) {
      run.memos().put(memo, memoOf(asked, result));
    }
    return true;
  }

  /** Changes of the metadata, or of other fields of the status, are no conflict. */
  private JsonNode write(Address address, JsonNode base, JsonNode status) {
    JsonNode current = base;
    Optional<JsonNode> combined = Optional.of(status);
    for (int tries = 1; tries <= MOST_TRIES && combined.isPresent(); tries++) {
      ObjectNode patch =
          Json.object().set("status", Json.patch(current.path("status"), combined.get()));
      Reply reply = writer.tryPatch(address, current, patch, "status");
      if (reply.code() != 404 && reply.code() != 409) {
        JsonNode written = writer.accept(address, "write the status of", reply);
        if (tries > 1) {
          overtaken.put(address, ((ObjectNode) base.deepCopy()).set("status", status));
        }
        return written;
      }
      Optional<JsonNode> live = writer.fetch(address);
      if (reply.code() == 404 && live.isPresent()) {
        throw noSubresource(address);
      }
      current = live.orElse(base);
      combined =
          live.filter(now -> isSameWish(base, now))
              .flatMap(now -> StatusMerge.combine(base.path("status"), status, now.path("status")));
    }
    writer.keep(address, base);
    return writer.accept(address, "write the status of", Reply.conflict());
  }

  public static TerminalReconcileException noSubresource(Address object) {
    return new TerminalReconcileException(
        object
            + " has no status subresource. In its CustomResourceDefinition, give the version"
            + " 'subresources: {status: {}}'.");
  }

  /** Not every kind has a generation. */
  private static boolean isSameWish(JsonNode one, JsonNode other) {
    return wishOf(one).equals(wishOf(other));
  }

  private static JsonNode wishOf(JsonNode object) {
    ObjectNode wish =
        ((ObjectNode) object.deepCopy()).without(List.of("apiVersion", "kind", "status"));
    return wish.withObjectProperty("metadata").retain("uid", "generation").has("generation")
        ? wish.retain("metadata")
        : wish;
  }

  private static WriteMemo memoOf(JsonNode asked, JsonNode result) {
    return new WriteMemo(
        Json.digest(Json.patch(NullNode.getInstance(), asked)),
        Json.digest(Json.patch(NullNode.getInstance(), result)));
  }

  /** Returns as much of a status as the user's class can hold. */
  private JsonNode statusOf(JsonNode json, HasMetadata like) {
    ObjectNode bound =
        (ObjectNode)
            Json.withoutNulls(run.binding().toJson(run.binding().bind(json, like.getClass())));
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
    List<CachedInformer<?>> ofKind = lookup.ofKind(lookup.cluster(), apiVersion, kind);
    return ofKind.stream()
        .filter(informer -> Selectors.keepsWhole(informer, apiVersion))
        .filter(
            informer ->
                (informer.equals(lookup.ofOwner())
                        && Json.key(object).equals(writer.primary().key()))
                    || Selectors.covers(informer, object, false))
        .findFirst()
        .orElseThrow(
            () ->
                lookup.uncovered(
                    lookup.cluster(),
                    "the whole of " + printable(kind) + " " + Text.quoted(Json.key(object)),
                    apiVersion,
                    kind,
                    !ofKind.isEmpty()));
  }

  /** Returns the state that the user's object was read from, or else the server's. */
  private JsonNode baseOf(CachedInformer<?> informer, Address address, JsonNode wanted) {
    long version = Json.version(wanted);
    return Stream.<Supplier<Optional<JsonNode>>>of(
            () -> Optional.ofNullable(overtaken.get(address)),
            () -> writer.lastReply(address),
            () -> informer.cache().get(address.key()).map(StoredObject::tree),
            () -> run.reads().lastRead(informer, address.key()).map(StoredObject::tree))
        .flatMap(state -> state.get().stream())
        .filter(known -> version < 0 || Json.version(known) == version)
        .findFirst()
        .or(() -> writer.fetch(address))
        .orElse(Json.object());
  }
}
