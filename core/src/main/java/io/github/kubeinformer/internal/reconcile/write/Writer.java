package io.github.kubeinformer.internal.reconcile.write;

import static java.util.Objects.requireNonNull;

import io.github.kubeinformer.internal.client.Reply;
import io.github.kubeinformer.internal.client.Request;
import io.github.kubeinformer.internal.client.wire.AppliedFields;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.informer.tracking.DependencyIndex;
import io.github.kubeinformer.internal.store.StoredObject;
import java.time.Duration;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Sends one run's requests, and has its writes known as its own until the caches have them.
 * Confined to the run.
 */
public final class Writer {

  private static final Duration PATIENCE = Duration.ofSeconds(40);

  /** The API server gives a write up after 34 seconds. */
  private static final Duration LONGEST_WRITE = Duration.ofSeconds(34);

  private final InformerLookup lookup;
  private final Applier applier;
  private final StoredObject state;
  private final OwnWrites writes;
  private final CacheWaits waits;
  private final WriteGuard guard;
  private final DependencyIndex.Dependent dependent;

  /** The latest that this run has had from the server, which is newer than the cache. */
  private final Replies replies = new Replies();

  private final Map<Address, JsonNode> applied = new HashMap<>();
  private final Set<Address> removed = new HashSet<>();
  private @Nullable Address primary;
  private @Nullable JsonNode primaryAsSeen;
  private Duration mayStillLand = Duration.ZERO;
  private boolean written;

  public Writer(
      InformerLookup lookup,
      Applier applier,
      StoredObject state,
      OwnWrites writes,
      CacheWaits waits,
      WriteGuard guard,
      DependencyIndex.Dependent dependent) {
    this.lookup = lookup;
    this.applier = applier;
    this.state = state;
    this.writes = writes;
    this.waits = waits;
    this.guard = guard;
    this.dependent = dependent;
  }

  /** Returns where the run's own object is. */
  public Address primary() {
    if (primary == null) {
      primary = lookup.address(requireNonNull(lookup.ofOwner().cache().type()), state.key());
    }
    return primary;
  }

  /** Returns the run's own object, as the run last had it. */
  public JsonNode primaryJson() {
    return replies.get(primary()).orElseGet(() -> keep(primary(), state.tree()));
  }

  public String primaryUid() {
    return Json.metadata(primaryJson(), "uid");
  }

  /** Returns the run's own object as the method got it, with no changes but the run's own. */
  JsonNode primaryAsSeen() {
    return primaryAsSeen == null ? state.tree() : primaryAsSeen;
  }

  public boolean hasReply(Address address) {
    return replies.has(address);
  }

  /** Asks the server again if the reply was too large to keep. */
  public Optional<JsonNode> lastReply(Address address) {
    if (address.equals(primary())) {
      return Optional.of(primaryJson());
    }
    return replies.get(address).or(() -> replies.has(address) ? fetch(address) : Optional.empty());
  }

  /** Returns the {@link AppliedFields} of the last reply. */
  public JsonNode lastApplied(Address address) {
    return applied.getOrDefault(address, MissingNode.getInstance());
  }

  public boolean hasWritten() {
    return written;
  }

  public boolean hasRemoved(Address address) {
    return removed.contains(address.anyVersion());
  }

  /** Returns for how long after the run a write that got no answer may still be carried out. */
  public Duration mayStillLand() {
    return mayStillLand;
  }

  /** Asks the server for an object. */
  public Optional<JsonNode> fetch(Address address) {
    return Optional.of(get(address))
        .filter(Reply::isSuccess)
        .map(reply -> keep(address, reply.body()));
  }

  /** Asks the server for the run's own object. A successor of the same name is another object. */
  public Optional<JsonNode> fetchPrimary() {
    return fetch(primary()).filter(live -> state.hasUid(Json.metadata(live, "uid")));
  }

  public JsonNode managedFieldsOf(Address address) {
    return get(address).body().at("/metadata/managedFields");
  }

  public ServerLists lists(CachedInformer<?> informer) {
    return new ServerLists(informer, request -> call(informer.cluster().name(), () -> request));
  }

  /** A 404 that names no object says only that the resource is not served, at this version. */
  public boolean isGone(Address address) {
    Reply reply = get(address);
    return !reply.isSuccess()
        && reply.body().at("/details/name").asString("").equals(address.key().name());
  }

  /** Sends a merge patch on the condition that an object is still as it was, and returns it. */
  public JsonNode patch(Address address, JsonNode base, ObjectNode patch) {
    Reply reply = tryPatch(address, base, patch);
    // Its deletion is on its way to the cache, as a newer state would be.
    return accept(address, "patch", reply.code() == 404 ? Reply.conflict() : reply);
  }

  /** The same, but whatever the reply, the caller judges it. */
  public Reply tryPatch(Address address, JsonNode base, ObjectNode patch, String... subresource) {
    String version = Json.metadata(base, "resourceVersion");
    patch.withObjectProperty("metadata").put("resourceVersion", version);
    Reply reply = write(address, Request.mergePatch(address.path(subresource), patch));
    if (reply.isSuccess()
        && address.equals(primary())
        && version.equals(Json.metadata(primaryAsSeen(), "resourceVersion"))) {
      primaryAsSeen = reply.body();
    }
    return reply;
  }

  /** Deletes an object on the condition that it is still as it was. */
  public void delete(Address address, JsonNode base) {
    ObjectNode options = Json.object().put("propagationPolicy", "Background");
    options
        .putObject("preconditions")
        .put("uid", Json.metadata(base, "uid"))
        .put("resourceVersion", Json.metadata(base, "resourceVersion"));
    Reply reply = write(address, Request.delete(address.path(), options));
    if (reply.code() == 404) {
      removed.add(address.anyVersion());
    } else {
      accept(address, "delete", reply);
    }
  }

  /** Asks the server what it would answer to a write, without carrying it out. */
  public Reply tryOut(Address address, Request write) {
    return call(address.cluster(), () -> applier.signed(write).withParameter("dryRun", "All"));
  }

  /** Sends a write. Whatever the reply, the caller judges it. */
  public Reply write(Address address, Request request) {
    guard.check();
    Request signed = request.isDeletion() ? request : applier.signed(request);
    written = true;
    OwnWrites.Write write = writes.begin(address.type().kind(), address.id());
    Reply reply = null;
    long version = -1;
    boolean removes = false;
    CompletableFuture<Void> seen = CompletableFuture.completedFuture(null);
    try {
      reply = call(address.cluster(), () -> withTimeLimit(signed));
      if (reply.isSuccess()) {
        JsonNode object = keep(address, reply.body());
        version = Json.version(object);
        removes = isRemoval(address, object, request);
        seen = waits.awaitWrite(address, object, removes);
        if (removes) {
          removed.add(address.anyVersion());
        } else {
          removed.remove(address.anyVersion());
        }
      }
      return reply;
    } finally {
      if (reply == null || reply.mayHideSuccess()) {
        noteUnanswered(address, request, reply);
      }
      writes.end(write, version, removes, seen).forEach(dependent::changed);
    }
  }

  private void noteUnanswered(Address address, Request request, @Nullable Reply reply) {
    writes.noteUnanswered(address);
    boolean underWay = reply == null || reply.code() == 502 || reply.code() == 504;
    // Only a child that appears late would be left behind.
    if (underWay && request.isApply()) {
      mayStillLand = timeLimit().orElse(LONGEST_WRITE).plusSeconds(1);
    }
  }

  /**
   * A proxy may keep a request alive after we have hung up, so the server gets the deadline too.
   */
  private Request withTimeLimit(Request write) {
    return timeLimit()
        .map(left -> write.withParameter("timeout", (left.toMillis() + 1) + "ms"))
        .orElse(write);
  }

  private Optional<Duration> timeLimit() {
    return guard.timeLeft().filter(left -> left.compareTo(LONGEST_WRITE) < 0);
  }

  /** Returns the object that was written, or throws. A conflict first has the next run wait. */
  public JsonNode accept(Address address, String verb, Reply reply) {
    if (reply.isSuccess()) {
      return reply.body();
    } else if (reply.code() == 409) {
      awaitNewerState(address);
    }
    throw Refusals.of(
        reply,
        verb + " " + address,
        applier.manager(),
        () ->
            Optional.of(get(address))
                .filter(Reply::isSuccess)
                .map(Reply::body)
                .orElse(MissingNode.getInstance()));
  }

  /** Holds the next run until the caches have something newer than this run had of an object. */
  public void awaitNewerState(Address address) {
    waits.awaitNewerState(
        address, lastReply(address).stream().mapToLong(Json::version).findFirst());
  }

  /** Notes the state that a write is about to be based on. */
  public JsonNode keep(Address address, JsonNode object) {
    if (object.path("metadata") instanceof ObjectNode metadata && metadata.has("managedFields")) {
      applied.put(address, AppliedFields.find(metadata.remove("managedFields")));
    }
    replies.put(address, object, address.equals(primary()));
    return object;
  }

  /** Returns a success or a 404, and throws any other answer. */
  private Reply get(Address address) {
    Reply reply = call(address.cluster(), () -> Request.get(address.path(), Map.of()));
    if (reply.code() != 404) {
      reply.orThrow("get " + address);
    }
    return reply;
  }

  private Reply call(String cluster, Supplier<Request> request) {
    return lookup
        .server(cluster)
        .call(
            () -> {
              guard.check();
              return request.get();
            },
            PATIENCE);
  }

  /**
   * A deletion waits for finalizers and for a grace period, and ends when the last of them does. A
   * namespace has finalizers in its spec as well.
   */
  private static boolean isRemoval(Address address, JsonNode reply, Request request) {
    return (request.isDeletion() || Json.isDeleting(reply))
        && Json.finalizers(reply).isEmpty()
        && reply.at("/metadata/deletionGracePeriodSeconds").asLong(0) == 0
        && !(address.type().toString().equals("namespaces")
            && !reply.at("/spec/finalizers").isEmpty());
  }
}
