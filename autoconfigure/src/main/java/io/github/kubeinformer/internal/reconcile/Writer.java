package io.github.kubeinformer.internal.reconcile;

import static java.util.Objects.requireNonNull;

import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.concurrent.Stages;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.store.StoredObject;
import io.github.kubeinformer.internal.tracking.Cause;
import io.github.kubeinformer.internal.tracking.Dependents;
import io.github.kubeinformer.internal.transport.Reply;
import io.github.kubeinformer.internal.transport.Request;
import io.github.kubeinformer.internal.wire.AppliedFields;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Sends one run's requests, and has its writes known as its own until the caches have them.
 * Confined to the run.
 */
final class Writer {
  private static final Duration PATIENCE = Duration.ofSeconds(40);

  /** For how long a write's event is looked out for, as while its informer is stale. */
  private static final Duration LONGEST_WAIT = Duration.ofMinutes(10);

  private final Venue<?> venue;
  private final StoredObject state;
  private final OwnWrites writes;
  private final Allowance allowance;
  private final Dependents.Dependent subject;

  /** The latest that this run has had from the server, which is newer than the cache. */
  private final Map<Address, JsonNode> replies = new HashMap<>();

  private final Map<Address, JsonNode> applied = new HashMap<>();

  private @Nullable Address primary;
  private boolean awaitsNewerState;

  Writer(
      Venue<?> venue,
      StoredObject state,
      OwnWrites writes,
      Allowance allowance,
      Dependents.Dependent subject) {
    this.venue = venue;
    this.state = state;
    this.writes = writes;
    this.allowance = allowance;
    this.subject = subject;
  }

  /** Returns where the run's own object is. */
  Address primary() {
    if (primary == null) {
      primary = venue.address(requireNonNull(venue.informer().lifecycle().type()), state.key());
    }
    return primary;
  }

  /** Returns the run's own object, as the run last had it. */
  JsonNode primaryJson() {
    return replies.computeIfAbsent(primary(), none -> state.tree());
  }

  Optional<JsonNode> lastReply(Address address) {
    return address.equals(primary())
        ? Optional.of(primaryJson())
        : Optional.ofNullable(replies.get(address));
  }

  /** Returns the {@link AppliedFields} of the last reply. */
  JsonNode lastApplied(Address address) {
    return applied.getOrDefault(address, MissingNode.getInstance());
  }

  /**
   * Fails as a conflict does if the run's object has been deleted, which the cache may not know.
   */
  void checkPrimaryLives() {
    Reply reply = get(primary());
    boolean lives =
        reply.isSuccess()
            && state.hasUid(Json.metadata(reply.body(), "uid"))
            && Json.isDeleting(reply.body()) == Json.isDeleting(primaryJson());
    if (!lives) {
      accept(primary(), "adopt a child for", reply.asConflict());
    }
  }

  /** Asks the server for an object. */
  Optional<JsonNode> fetch(Address address) {
    return Optional.of(get(address))
        .filter(Reply::isSuccess)
        .map(reply -> keep(address, reply.body()));
  }

  /** A 404 that names no object says only that the resource is not served, at this version. */
  boolean isGone(Address address) {
    Reply reply = get(address);
    return !reply.isSuccess()
        && reply.body().at("/details/name").asString("").equals(address.key().name());
  }

  /** Sends a write. Whatever the reply, the caller judges it. */
  Reply write(Address address, Request request) {
    OwnWrites.Write write = writes.begin(address.type().kind(), address.id());
    long version = -1;
    boolean removes = false;
    CompletableFuture<Void> seen = CompletableFuture.completedFuture(null);
    try {
      Reply reply = call(address, request);
      if (reply.isSuccess()) {
        JsonNode object = keep(address, reply.body());
        version = Json.version(object);
        removes = isRemoval(object, request);
        seen = Stages.all(whenCached(address, object, removes));
      }
      return reply;
    } finally {
      writes.end(write, version, removes, seen).forEach(subject::changed);
    }
  }

  /** Returns the object that was written, or throws. A conflict first has the next run wait. */
  JsonNode accept(Address address, String verb, Reply reply) {
    if (reply.code() == 409) {
      awaitNewerState(address);
    }
    return reply.orThrow(verb + " " + address);
  }

  /** Holds the next run until the caches have something newer than this run had of an object. */
  void awaitNewerState(Address address) {
    for (CachedInformer<?> informer : informersOf(address)) {
      Optional<StoredObject> cached = informer.stored().peek(address.key());
      if (cached.isPresent()) {
        long had = lastReply(address).map(Json::version).orElse(cached.get().version());
        awaitsNewerState = true;
        writes.await(
            informer
                .stored()
                .when(
                    address.key(),
                    now -> now.filter(object -> object.version() <= had).isEmpty(),
                    LONGEST_WAIT));
      }
    }
  }

  boolean awaitsNewerState() {
    return awaitsNewerState;
  }

  /** Notes the state that a write is about to be based on. */
  JsonNode keep(Address address, JsonNode object) {
    if (object.path("metadata") instanceof ObjectNode metadata && metadata.has("managedFields")) {
      applied.put(address, AppliedFields.find(metadata.remove("managedFields")));
    }
    replies.put(address, object);
    return object;
  }

  /** Returns a success or a 404, and throws any other answer. */
  private Reply get(Address address) {
    Reply reply = call(address, Request.get(address.path(), Map.of()));
    if (reply.code() != 404) {
      reply.orThrow("get " + address);
    }
    return reply;
  }

  private Reply call(Address address, Request request) {
    allowance.check();
    return venue.server(address.cluster()).call(request, PATIENCE);
  }

  /**
   * A deletion waits for finalizers and for a grace period, and ends when the last of them does.
   */
  private static boolean isRemoval(JsonNode reply, Request request) {
    return (request.isDeletion() || Json.isDeleting(reply))
        && Json.finalizers(reply).isEmpty()
        && reply.at("/metadata/deletionGracePeriodSeconds").asLong(0) == 0;
  }

  private Stream<CompletableFuture<Void>> whenCached(
      Address address, JsonNode object, boolean removed) {
    ResourceKey key = address.key();
    List<CompletableFuture<Void>> waits = new ArrayList<>();
    for (CachedInformer<?> informer : informersOf(address)) {
      if (removed) {
        // A deletion may be answered with a Status, whose details have the UID.
        String uid = object.at("/details/uid").asString(Json.metadata(object, "uid"));
        waits.add(whenGone(informer, key, uid));
      } else if (Kinds.covers(informer, object, true)) {
        CompletableFuture<Void> seen =
            informer.lifecycle().whenSeen(key, Json.version(object), LONGEST_WAIT);
        // What is made and deleted between two lists brings no event at all.
        Stages.onDone(seen, failure -> writes.soon(() -> checkStillThere(informer, address)));
        waits.add(seen);
      } else if (informer.stored().peek(key).isPresent()) {
        waits.add(whenGone(informer, key, Json.metadata(object, "uid")));
      }
    }
    return waits.stream();
  }

  /**
   * An object is gone a moment before its dependents are told, when the write must still be known.
   */
  private CompletableFuture<Void> whenGone(
      CachedInformer<?> informer, ResourceKey key, String uid) {
    return informer
        .stored()
        .whenGone(key, uid, LONGEST_WAIT)
        .thenRunAsync(() -> informer.stored().awaitListeners(key), writes::soon);
  }

  private void checkStillThere(CachedInformer<?> informer, Address address) {
    if (informer.stored().peek(address.key()).isEmpty()) {
      subject.changed(Cause.gone(address.type().kind(), address.id()));
    }
  }

  private List<CachedInformer<?>> informersOf(Address address) {
    return venue
        .kindsIn(address.cluster())
        .informersOf(address.type().apiVersion(), address.type().kind());
  }
}
