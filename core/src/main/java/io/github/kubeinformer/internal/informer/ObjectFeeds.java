package io.github.kubeinformer.internal.informer;

import io.github.kubeinformer.EventCause;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.informer.tracking.Cause;
import io.github.kubeinformer.internal.informer.tracking.DependencyIndex;
import io.github.kubeinformer.internal.informer.tracking.Lens;
import io.github.kubeinformer.internal.informer.tracking.Read;
import io.github.kubeinformer.internal.informer.tracking.Selection;
import io.github.kubeinformer.internal.store.Change;
import io.github.kubeinformer.internal.store.Store;
import io.github.kubeinformer.internal.store.StoredObject;
import io.github.kubeinformer.internal.support.Stages;
import io.github.kubeinformer.internal.support.Threads;
import io.github.kubeinformer.internal.watch.SharedWatch;
import io.github.kubeinformer.internal.watch.Waiters;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** Passes every state of single objects of one cache on to those who follow them. Thread-safe. */
public final class ObjectFeeds implements Store.Listener {

  /** Is called under locks, in the order of the store's changes, so it only hands work over. */
  public interface Follower {
    void changed(Change change, EventCause cause);

    /**
     * Says what is cached under the key.
     *
     * @param reached whether the watch has applied everything up to the follower's version
     */
    void found(@Nullable StoredObject state, boolean reached);

    /** The informer is closed, or does not watch the namespace. */
    void failed(RuntimeException why);
  }

  private final CacheReader<?> cache;
  private final InformerLifecycle lifecycle;
  private final Threads threads;
  private final Map<ResourceKey, Set<Following>> followed = new ConcurrentHashMap<>(0);

  ObjectFeeds(CacheReader<?> cache, InformerLifecycle lifecycle, Threads threads) {
    this.cache = cache;
    this.lifecycle = lifecycle;
    this.threads = threads;
  }

  /**
   * Starts the informer, and checks that it can have a key.
   *
   * @throws IllegalArgumentException if the key is outside its fixed namespaces or its names
   */
  public void checkScope(ResourceKey key) {
    cache.start();
    cache.checkScope(key);
  }

  /**
   * Tells a follower what is cached now, again when the watch reaches a version, and of each change
   * until the returned action is run. Call with no lock held.
   */
  public Runnable follow(ResourceKey key, long version, Follower follower) {
    Following following = new Following(key, version, follower);
    threads.control().run(following::begin);
    return () -> threads.control().run(following::end);
  }

  @Override
  public void changed(List<Change> changes, EventCause cause) {
    for (Change change : changes) {
      for (Following following : followed.getOrDefault(change.key(), Set.of())) {
        following.follower.changed(change, cause);
      }
    }
  }

  /** Confined to the control lock, under which the feed and the visible partitions agree. */
  private final class Following implements DependencyIndex.Dependent {
    private final ResourceKey key;
    private final long version;
    private final Follower follower;
    private List<DependencyIndex.Dependency> availability = List.of();
    private @Nullable CompletableFuture<Void> arrival;
    private @Nullable CompletableFuture<Void> namespaces;
    private boolean ended;

    Following(ResourceKey key, long version, Follower follower) {
      this.key = key;
      this.version = version;
      this.follower = follower;
    }

    void begin() {
      lifecycle.subscribe(ObjectFeeds.this);
      followed.computeIfAbsent(key, first -> ConcurrentHashMap.newKeySet(1)).add(this);
      availability =
          Stream.of("", key.namespace())
              .map(namespace -> new Read(new Selection.Unavailable(namespace), Lens.OBJECTS))
              .map(read -> cache.dependents().add(read, this))
              .toList();
      look();
    }

    void end() {
      ended = true;
      followed.computeIfPresent(key, (same, all) -> all.remove(this) && all.isEmpty() ? null : all);
      availability.forEach(dependency -> dependency.remove(this));
      cancel(arrival);
      cancel(namespaces);
    }

    @Override
    public void changed(Cause cause) {
      threads.control().run(this::look);
    }

    private void look() {
      Visibility seen = cache.visibility();
      Partition partition = seen.partitionFor(key);
      if (ended) {
        return;
      } else if (cache.isClosed()) {
        follower.failed(cache.closedException());
      } else if (partition != null) {
        lookIn(partition);
      } else if (seen.synced() && seen.inScopeFor(key) == null) {
        refuseUnlessNamespaceIsNew();
      }
    }

    private void lookIn(Partition partition) {
      Waiters versions = partition.watch().versions();
      boolean reached = versions.hasReached(version);
      Store store = partition.store();
      store.consistently(
          () -> {
            follower.found(store.get(key), reached);
            return store;
          });
      cancel(arrival);
      if (!reached) {
        CompletableFuture<Void> arrived = new CompletableFuture<>();
        arrival = arrived;
        versions.await(version, arrived);
        lookAfter(arrived);
      }
    }

    /** A job runner may have made the namespace a moment ago, so its watch must catch up first. */
    private void refuseUnlessNamespaceIsNew() {
      Optional<SharedWatch> watch = lifecycle.namespaceWatch();
      if (namespaces == null && watch.isPresent()) {
        namespaces = watch.get().catchUp();
        lookAfter(namespaces);
      } else if (namespaces == null || namespaces.isDone()) {
        follower.failed(cache.outOfScope(key.namespace(), "See its status for what it watches."));
      }
    }

    /** The future may complete under a lock that is taken after the control lock. */
    private void lookAfter(CompletableFuture<Void> future) {
      Stages.onDone(
          future,
          failure -> {
            if (failure == null) {
              threads.engine().execute(() -> threads.control().run(this::refreshAndLook));
            }
          });
    }

    private void refreshAndLook() {
      if (!ended && namespaces != null) {
        lifecycle.refresh();
      }
      look();
    }

    private static void cancel(@Nullable CompletableFuture<Void> future) {
      if (future != null && !future.isDone()) {
        future.cancel(false);
      }
    }
  }
}
