package io.github.kubeinformer.internal.reconcile;

import static io.github.kubeinformer.internal.text.Text.printable;
import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.github.kubeinformer.TerminalReconcileException;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.resource.ObjectId;
import io.github.kubeinformer.internal.resource.ResourceType;
import io.github.kubeinformer.internal.store.StoredObject;
import io.github.kubeinformer.internal.text.Text;
import io.github.kubeinformer.internal.transport.Reply;
import io.github.kubeinformer.internal.transport.Request;
import io.github.kubeinformer.internal.wire.AppliedFields;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Applies and prunes the children of one run's object. Confined to the run. */
final class Children {

  /** An apply creates what is missing whatever version it names, and no object has this one. */
  private static final String ONLY_IF_MISSING = "1";

  private final Venue<?> venue;
  private final Writer writer;
  private final Binding binding;
  private final Memos memos;
  private final Set<Address> spared = new HashSet<>();

  Children(Venue<?> venue, Writer writer, Binding binding, Memos memos) {
    this.venue = venue;
    this.writer = writer;
    this.binding = binding;
    this.memos = memos;
  }

  static Request managed(Request write) {
    return write.withParameter("fieldManager", AppliedFields.MANAGER);
  }

  @SuppressWarnings("unchecked") // It is bound to the argument's own class.
  <C extends HasMetadata> C apply(String cluster, OwnerMark mark, C child) {
    ObjectNode json = binding.toJson(child);
    String apiVersion = json.path("apiVersion").asString("");
    String kind = json.path("kind").asString("");
    if (apiVersion.isEmpty() || kind.isEmpty() || Json.metadata(json, "name").isEmpty()) {
      throw new TerminalReconcileException("A child needs an apiVersion, a kind and a name.");
    }
    Kinds kinds = venue.kindsIn(cluster);
    List<CachedInformer<?>> ofKind = kinds.informersOf(apiVersion, kind);
    Desired desired =
        Desired.of(json, cluster, typeOf(kinds, ofKind, json), mark, writer.primary(), ownerUid());
    Address address = desired.address();
    CachedInformer<?> informer =
        ofKind.stream()
            .filter(candidate -> Kinds.covers(candidate, desired.json(), false))
            .findFirst()
            .orElseThrow(() -> kinds.uncovered(address));
    if (mark == OwnerMark.REFERENCE) {
      venue.rights().need(informer, "", "create", "get", "patch");
      // The API server may be set to ask this of whoever blocks an owner's deletion.
      venue.rights().need(venue.informer(), "finalizers", "update");
    } else {
      venue.rights().needInAnyCluster(informer, "create", "delete", "get", "patch");
      refuseIfUnreachable(informer, address.key().namespace());
    }
    spared.add(address.anyVersion());
    return (C) binding.bind(apply(desired, kinds, informer), child.getClass());
  }

  /** Returns how many it deleted. */
  int prune(String cluster, OwnerMark mark, Class<? extends HasMetadata> type) {
    Kinds kinds = venue.kindsIn(cluster);
    List<CachedInformer<?>> informers = kinds.informersOf(type);
    if (informers.isEmpty()) {
      throw kinds.uncovered(
          "any " + type.getSimpleName(),
          Objects.toString(HasMetadata.getApiVersion(type), ""),
          HasMetadata.getKind(type),
          false);
    }
    int deleted = 0;
    for (CachedInformer<?> informer : informers) {
      if (mark == OwnerMark.REFERENCE) {
        venue.rights().need(informer, "", "delete");
      } else {
        refuseIfUnreachable(informer, "");
      }
      for (StoredObject owned : mark.find(informer, ownerUid())) {
        Address address =
            new Address(cluster, requireNonNull(informer.lifecycle().type()), owned.key());
        JsonNode child = owned.tree();
        if (isOurs(child) && !Json.isDeleting(child) && spared.add(address.anyVersion())) {
          if (mark == OwnerMark.LABEL) {
            venue.rights().needInAnyCluster(informer, "delete");
          }
          delete(address, writer.keep(address, child));
          deleted++;
        }
      }
    }
    return deleted;
  }

  /**
   * In another cluster that does not answer, a write would keep the worker from other objects, and
   * the cache may lack a child that is to be deleted.
   */
  private static void refuseIfUnreachable(CachedInformer<?> informer, String namespace) {
    if (informer.isUnreachable(namespace)) {
      // Asking for the status has the run come again when that changes.
      throw new KubernetesClientException(
          informer
              + " is "
              + informer.status().state()
              + ", since its server does not answer. No child is written there meanwhile.");
    }
  }

  private JsonNode apply(Desired desired, Kinds kinds, CachedInformer<?> informer) {
    Address address = desired.address();
    boolean whole = Kinds.keepsWhole(informer, address.type().apiVersion());
    Optional<StoredObject> cached = informer.stored().get(address.key());
    Optional<JsonNode> ofThisRun =
        writer.lastReply(address).filter(reply -> !Json.metadata(reply, "uid").isEmpty());
    Optional<JsonNode> current = ofThisRun.or(() -> cached.map(StoredObject::tree));
    if (current.isPresent()) {
      claim(desired, informer, current.get(), TerminalReconcileException::new);
      JsonNode owned =
          ofThisRun.isPresent() ? writer.lastApplied(address) : cached.orElseThrow().applied();
      WriteMemo memo = desired.memo(current.get(), owned, whole);
      if (memos.holds(address, memo)) {
        // The cache of a metadata-only informer has nothing to return.
        Optional<JsonNode> known = whole || ofThisRun.isPresent() ? current : writer.fetch(address);
        if (known.isPresent()) {
          return known.get();
        }
      } else if (whole
          && ofThisRun.isEmpty()
          && FieldSet.isApplied(desired, cached.orElseThrow())) {
        memos.put(address, memo);
        return current.get();
      }
    }
    Reply reply = send(desired, current);
    if (reply.code() == 409 && current.isEmpty()) {
      // It exists, but is too new for the cache or lacks the labels. No change to it would be seen.
      Optional<JsonNode> live = writer.fetch(address);
      live.ifPresent(object -> claim(desired, informer, object, IllegalStateException::new));
      reply = send(desired, live);
    }
    JsonNode applied = writer.accept(address, "apply", reply);
    if (!Kinds.covers(informer, applied, true)) {
      throw kinds.uncovered(address);
    }
    memos.put(address, desired.memo(applied, writer.lastApplied(address), whole));
    return applied;
  }

  /** The conditions make sure that the object is the one whose owner was looked at. */
  private Reply send(Desired desired, Optional<JsonNode> current) {
    ObjectNode body = desired.json().deepCopy();
    ObjectNode metadata = body.withObjectProperty("metadata");
    if (current.isEmpty()) {
      metadata.put("resourceVersion", ONLY_IF_MISSING);
    } else {
      // A first apply may change nothing, and its reply would then pass a change that the cache
      // lacks off as our own.
      String condition =
          isOurs(current.get()) && memos.knows(desired.address()) ? "uid" : "resourceVersion";
      metadata.put(
          condition, Json.metadata(writer.keep(desired.address(), current.get()), condition));
    }
    Reply reply =
        writer.write(
            desired.address(), managed(Request.forcedApply(desired.address().path(), body)));
    // Another object has taken the name.
    return reply.faults("metadata.uid") ? reply.asConflict() : reply;
  }

  private void delete(Address address, JsonNode child) {
    ObjectNode options = Json.object().put("propagationPolicy", "Background");
    options
        .putObject("preconditions")
        .put("uid", Json.metadata(child, "uid"))
        .put("resourceVersion", Json.metadata(child, "resourceVersion"));
    Reply reply = writer.write(address, Request.delete(address.path(), options));
    if (reply.code() != 404) {
      writer.accept(address, "delete", reply);
    }
  }

  private static ResourceType typeOf(Kinds kinds, List<CachedInformer<?>> ofKind, JsonNode child) {
    String apiVersion = child.path("apiVersion").asString("");
    String kind = child.path("kind").asString("");
    String what = printable(kind) + " " + Text.quoted(Json.key(child));
    for (CachedInformer<?> informer : ofKind) {
      ResourceType type = informer.stored().type();
      if (type != null) {
        String version = apiVersion.substring(apiVersion.indexOf('/') + 1);
        return new ResourceType(type.group(), version, type.plural(), kind, type.namespaced());
      }
    }
    throw ofKind.isEmpty()
        ? kinds.uncovered(what, apiVersion, kind, false)
        : new TerminalReconcileException(
            "Cannot apply "
                + what
                + ObjectId.in(kinds.cluster())
                + " until the server serves its resource.");
  }

  /** Refuses an existing object that is another's, and prepares to adopt nobody's. */
  private void claim(
      Desired desired,
      CachedInformer<?> informer,
      JsonNode child,
      Function<String, RuntimeException> refusal) {
    if (OwnerMark.ownerUid(child).isEmpty()) {
      // The API server may be set to ask this of whoever gives an object an owner.
      venue.rights().need(informer, "", "delete");
      // It may have just been orphaned, and would then be deleted with its owner after all.
      venue.rights().need(venue.informer(), "", "get");
      writer.checkPrimaryLives();
    } else if (!isOurs(child)) {
      throw refusal.apply(
          "%s is controlled by %s, not by %s with UID %s. Give the child another name, or wait for it to be deleted."
              .formatted(
                  desired.address(),
                  OwnerMark.describeOwner(child),
                  writer.primary(),
                  printable(ownerUid())));
    }
  }

  private boolean isOurs(JsonNode child) {
    return OwnerMark.ownerUid(child).equals(Optional.of(ownerUid()));
  }

  private String ownerUid() {
    return Json.metadata(writer.primaryJson(), "uid");
  }
}
