package io.github.kubeinformer.internal.reconcile.write;

import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.informer.tracking.Cause;
import io.github.kubeinformer.internal.informer.tracking.DependencyIndex;
import io.github.kubeinformer.internal.store.StoredObject;
import io.github.kubeinformer.internal.support.Stages;
import io.github.kubeinformer.internal.support.Threads;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Finds the caches that lack what one run has written or heard of, and enters them in the log.
 * Thread-safe.
 */
public final class CacheLags {
  /** A conflict need not mean that a newer state is on its way, so that wait has an end. */
  private static final Duration AFTER_CONFLICT = Duration.ofSeconds(5);

  /** The owner, as the caches see it. Neither method is called with a lock held. */
  public interface Waiter extends DependencyIndex.Dependent {
    /** A cache has caught up with something. */
    void cacheCaughtUp();
  }

  private final InformerLookup lookup;
  private final WriteLog log;
  private final Waiter owner;
  private final Threads threads;
  private volatile boolean awaitsNewerState;

  public CacheLags(InformerLookup lookup, WriteLog log, Waiter owner, Threads threads) {
    this.lookup = lookup;
    this.log = log;
    this.owner = owner;
    this.threads = threads;
  }

  /** Enters a write that has left the object in this state. */
  @SuppressWarnings("CollectionUndefinedEquality") // Futures go by identity.
  void noteWritten(Address address, JsonNode object) {
    List<WriteLog.Lag> showing = new ArrayList<>(1);
    List<WriteLog.Lag> losing = new ArrayList<>(0);
    for (CachedInformer<?> informer : informersOf(address)) {
      if (Selectors.covers(informer, object, true)) {
        showing.add(
            lag(
                informer,
                address,
                informer.waits().untilSeen(address.key(), Json.version(object))));
      } else if (informer.cache().find(address.key()).isPresent()) {
        losing.add(untilGone(informer, address, Json.metadata(object, "uid")));
      }
    }
    log.awaitWrite(
        address, Stream.concat(showing.stream(), losing.stream()).toList(), showing.isEmpty());
    showing.forEach(lag -> follow(lag, () -> checkStillThere(lag)));
    losing.forEach(lag -> follow(lag, () -> {}));
  }

  /** Enters a write that has removed the object. */
  void noteRemoved(Address address, JsonNode lastState) {
    boolean shown = false;
    List<WriteLog.Lag> lags = new ArrayList<>(1);
    for (CachedInformer<?> informer : informersOf(address)) {
      // One that is behind may yet get an earlier state.
      if (informer.cache().find(address.key()).isPresent()
          || lacksEarlierWrite(informer, address)) {
        lags.add(
            lag(
                informer,
                address,
                informer
                    .waits()
                    .untilGone(
                        address.key(), Json.metadata(lastState, "uid"), Json.version(lastState))));
      } else {
        shown |=
            informer.cache().gaps().isFollowing(address.key())
                && Selectors.covers(informer, lastState, false);
      }
    }
    log.awaitWrite(address, lags, shown);
    lags.forEach(lag -> follow(lag, () -> {}));
  }

  /** Ends waits that nobody needs any more. It may be called under any lock. */
  public static void cancel(List<WriteLog.Lag> lags, Threads threads) {
    if (lags.stream().anyMatch(lag -> !lag.seen().isDone())) {
      threads.engine().execute(() -> lags.forEach(lag -> lag.seen().cancel(false)));
    }
  }

  /** Has the next run wait for a version that the server has. */
  public void awaitVersion(CachedInformer<?> informer, Address address, long version) {
    await(lag(informer, address, informer.waits().untilSeen(address.key(), version)));
  }

  /** After a conflict, has the next run wait for something newer than this run had. */
  public void awaitNewerThan(Address address, long had) {
    for (CachedInformer<?> informer : informersOf(address)) {
      if (informer.cache().find(address.key()).isPresent()) {
        awaitsNewerState = true;
        await(
            lag(
                informer,
                address,
                informer
                    .waits()
                    .when(
                        address.key(),
                        now -> now.filter(object -> object.version() <= had).isEmpty(),
                        AFTER_CONFLICT)));
      }
    }
  }

  public boolean awaitsNewerState() {
    return awaitsNewerState;
  }

  /**
   * Asks the server what came of the writes of earlier runs that got no answer. Returns an object
   * that some cache has otherwise than the server, which the next run then waits for.
   */
  public Optional<Address> settleUnanswered(Function<CachedInformer<?>, ServerLists> server) {
    Optional<Address> differing = Optional.empty();
    for (Address address : log.unanswered()) {
      for (CachedInformer<?> informer : informersOf(address)) {
        // A cache that does not follow the server is known to be incomplete anyway.
        if (informer.cache().gaps().isFollowing(address.key())
            && differs(informer, address, server.apply(informer))) {
          differing = Optional.of(address);
        }
      }
      log.setUnanswered(address, false);
    }
    return differing;
  }

  private boolean differs(CachedInformer<?> informer, Address address, ServerLists server) {
    Optional<StoredObject> cached = informer.cache().find(address.key());
    Optional<JsonNode> live = server.find(address.key(), true);
    if (live.isEmpty()) {
      cached.ifPresent(
          object -> await(untilGone(informer, address, Json.metadata(object.tree(), "uid"))));
      return cached.isPresent();
    }
    awaitVersion(informer, address, Json.version(live.get()));
    return cached.filter(object -> object.version() >= Json.version(live.get())).isEmpty();
  }

  private WriteLog.Lag untilGone(CachedInformer<?> informer, Address address, String uid) {
    return lag(informer, address, informer.waits().untilGone(address.key(), uid, WriteLog.ABSENT));
  }

  private boolean lacksEarlierWrite(CachedInformer<?> informer, Address address) {
    return log.lags(address).stream().anyMatch(lag -> lag.informer().equals(informer));
  }

  private WriteLog.Lag lag(
      CachedInformer<?> informer, Address address, CompletableFuture<Void> seen) {
    return new WriteLog.Lag(informer, address, seen, threads.timer().nanos());
  }

  private void await(WriteLog.Lag lag) {
    log.await(lag);
    follow(lag, () -> {});
  }

  /** The future may complete under a store's lock. It is cancelled if a later write replaces it. */
  private void follow(WriteLog.Lag lag, Runnable whenSeen) {
    Stages.onDone(
        lag.seen(),
        failure -> {
          if (!lag.seen().isCancelled()) {
            threads
                .engine()
                .execute(
                    () -> {
                      if (failure == null && log.noteShown(lag)) {
                        whenSeen.run();
                      }
                      owner.cacheCaughtUp();
                    });
          }
        });
  }

  /** What is made and deleted between two lists brings no event at all. */
  private void checkStillThere(WriteLog.Lag lag) {
    Address address = lag.object();
    if (lag.informer().cache().find(address.key()).isEmpty() && !log.hasRemoved(address)) {
      owner.changed(Cause.gone(address.type().kind(), address.id()));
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
