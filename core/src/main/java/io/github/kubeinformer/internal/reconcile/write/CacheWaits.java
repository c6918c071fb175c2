package io.github.kubeinformer.internal.reconcile.write;

import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.informer.WriteWaits;
import io.github.kubeinformer.internal.informer.tracking.Cause;
import io.github.kubeinformer.internal.informer.tracking.DependencyIndex;
import io.github.kubeinformer.internal.store.StoredObject;
import io.github.kubeinformer.internal.support.Stages;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import tools.jackson.databind.JsonNode;

/** Has an object's next run wait until the caches know what this run does. Confined to the run. */
public final class CacheWaits {

  /** A conflict need not mean that a newer state is on its way, so that wait has an end. */
  private static final Duration AFTER_CONFLICT = Duration.ofSeconds(5);

  private final InformerLookup lookup;
  private final OwnWrites writes;
  private final DependencyIndex.Dependent dependent;
  private boolean awaitsNewerState;

  public CacheWaits(InformerLookup lookup, OwnWrites writes, DependencyIndex.Dependent dependent) {
    this.lookup = lookup;
    this.writes = writes;
    this.dependent = dependent;
  }

  /** Returns a future that completes when all caches have a write. */
  CompletableFuture<Void> awaitWrite(Address address, JsonNode reply, boolean removed) {
    ResourceKey key = address.key();
    List<CompletableFuture<Void>> waits = new ArrayList<>();
    for (CachedInformer<?> informer : informersOf(address)) {
      if (removed) {
        // A deletion may be answered with a Status, whose details have the UID.
        waits.add(
            awaitGone(
                informer, address, reply.at("/details/uid").asString(Json.metadata(reply, "uid"))));
      } else if (Selectors.covers(informer, reply, true)) {
        CompletableFuture<Void> seen = informer.waits().untilSeen(key, Json.version(reply));
        writes.await(informer, address, seen);
        // What is made and deleted between two lists brings no event at all.
        Stages.onDone(seen, failure -> writes.soon(() -> checkStillThere(informer, address)));
        waits.add(seen);
      } else if (informer.cache().find(key).isPresent()) {
        waits.add(awaitGone(informer, address, Json.metadata(reply, "uid")));
      }
    }
    return Stages.all(waits.stream());
  }

  public void awaitVersion(CachedInformer<?> informer, Address address, long version) {
    writes.await(informer, address, informer.waits().untilSeen(address.key(), version));
  }

  /**
   * An object is gone a moment before its dependents are told, when the write must still be known.
   */
  private CompletableFuture<Void> awaitGone(
      CachedInformer<?> informer, Address address, String uid) {
    WriteWaits cache = informer.waits();
    CompletableFuture<Void> gone =
        cache
            .untilGone(address.key(), uid)
            .thenRunAsync(() -> cache.awaitListeners(address.key()), writes::soon);
    writes.await(informer, address, gone);
    return gone;
  }

  /**
   * After a conflict, waits for something newer than the version that the run had, if it had one.
   */
  public void awaitNewerState(Address address, OptionalLong had) {
    for (CachedInformer<?> informer : informersOf(address)) {
      Optional<StoredObject> cached = informer.cache().find(address.key());
      if (cached.isPresent()) {
        long old = had.orElse(cached.get().version());
        awaitsNewerState = true;
        writes.await(
            informer,
            address,
            informer
                .waits()
                .when(
                    address.key(),
                    now -> now.filter(object -> object.version() <= old).isEmpty(),
                    AFTER_CONFLICT));
      }
    }
  }

  public boolean awaitsNewerState() {
    return awaitsNewerState;
  }

  /**
   * Asks the server what came of the writes of earlier runs that got no answer. Returns an object
   * that some cache has otherwise than the server, which is then awaited.
   */
  public Optional<Address> settleUnanswered(Function<CachedInformer<?>, ServerLists> server) {
    Optional<Address> differing = Optional.empty();
    for (Address address : writes.unanswered()) {
      // A cache that does not follow the server is known to be incomplete anyway.
      for (CachedInformer<?> informer : informersOf(address)) {
        if (informer.cache().gaps().isFollowing(address.key())
            && differs(informer, address, server.apply(informer))) {
          differing = Optional.of(address);
        }
      }
      writes.settled(address);
    }
    return differing;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The next run waits for them.
  private boolean differs(CachedInformer<?> informer, Address address, ServerLists server) {
    Optional<StoredObject> cached = informer.cache().find(address.key());
    Optional<JsonNode> live = server.find(address.key(), true);
    if (live.isEmpty()) {
      cached.ifPresent(object -> awaitGone(informer, address, Json.metadata(object.tree(), "uid")));
      return cached.isPresent();
    }
    awaitVersion(informer, address, Json.version(live.get()));
    return cached.filter(object -> object.version() >= Json.version(live.get())).isEmpty();
  }

  private void checkStillThere(CachedInformer<?> informer, Address address) {
    if (informer.cache().find(address.key()).isEmpty()) {
      dependent.changed(Cause.gone(address.type().kind(), address.id()));
    }
  }

  /** One that has not been filled there cannot be read, and its list will have the write. */
  private List<CachedInformer<?>> informersOf(Address address) {
    return lookup
        .ofKind(address.cluster(), address.type().apiVersion(), address.type().kind())
        .stream()
        .filter(informer -> informer.cache().isFilled(address.key()))
        .toList();
  }
}
