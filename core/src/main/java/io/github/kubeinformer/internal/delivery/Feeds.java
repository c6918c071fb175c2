package io.github.kubeinformer.internal.delivery;

import io.github.kubeinformer.EventCause;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.election.ShardSet;
import io.github.kubeinformer.internal.store.Change;
import io.github.kubeinformer.internal.store.Store;
import io.github.kubeinformer.internal.store.StoredObject;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One delivery's attachments to the stores that its informer shows. Confined to the lock of its
 * {@link Handlers}, but for {@link #all} and {@link #delivered}.
 */
final class Feeds {

  /** Brings one partition's changes, as far as they are in the replica's share. */
  final class Feed implements Store.Listener {
    private final String cluster;
    private volatile Store store;

    /** Written under the store's lock, so that each change is on one side of it. */
    private volatile ShardSet shown = share;

    private Feed(String cluster, Store store) {
      this.cluster = cluster;
      this.store = store;
    }

    @Override
    public Runnable prepare(List<Change> changes, EventCause cause) {
      ShardSet before = shown;
      Runnable commit = delivery.prepare(cluster, within(before, changes), cause);
      return () -> {
        if (before.equals(shown)) {
          commit.run();
        } else {
          changed(changes, cause);
        }
      };
    }

    @Override
    public void changed(List<Change> changes, EventCause cause) {
      delivery.changed(cluster, within(shown, changes), cause);
    }

    private static List<Change> within(ShardSet share, List<Change> changes) {
      return share.equals(ShardSet.ALL)
          ? changes
          : changes.stream().filter(change -> share.contains(change.key())).toList();
    }

    /** Returns how many objects it has stopped showing. */
    private int narrow(ShardSet kept) {
      return store.consistently(
          () -> {
            ShardSet before = shown;
            shown = kept;
            return between(kept, before).size();
          });
    }

    private void widen(PartitionId origin, ShardSet more) {
      store.consistently(
          () -> {
            replay(origin::equals, key -> more.contains(key) && !shown.contains(key));
            List<Change> gained = between(shown, more);
            shown = more;
            delivery.changed(cluster, gained, EventCause.INITIAL);
            return gained.size();
          });
    }

    private List<Change> between(ShardSet less, ShardSet more) {
      return store.snapshot().stream()
          .filter(object -> more.contains(object.key()) && !less.contains(object.key()))
          .map(Change::added)
          .toList();
    }

    String cluster() {
      return cluster;
    }

    Stream<ResourceKey> keys() {
      return store.snapshot().stream().map(StoredObject::key).filter(shown::contains);
    }

    void resync(ResourceKey key) {
      store.show(
          this,
          key,
          state -> {
            if (shown.contains(key)) {
              delivery.update(() -> delivery.resync(cluster, state));
            }
          });
    }
  }

  private final Delivery delivery;
  private final Map<PartitionId, Feed> feeds = new ConcurrentHashMap<>(2);

  private ShardSet share = ShardSet.ALL;
  private volatile @Nullable MissedDeletions missed;

  Feeds(Delivery delivery) {
    this.delivery = delivery;
  }

  Collection<Feed> all() {
    return feeds.values();
  }

  /** Gives the delivery the deletions that it has missed, and then the objects in its share. */
  void start(ShardSet first, Map<PartitionId, Store> stores, @Nullable MissedDeletions deletions) {
    share = first;
    missed = deletions;
    replay(origin -> !stores.containsKey(origin), first::contains);
    // Under the store's lock each deletion comes once: from the past, or as a change.
    stores.forEach(
        (origin, store) ->
            store.consistently(
                () -> {
                  replay(origin::equals, first::contains);
                  show(origin, store, EventCause.INITIAL);
                  return store;
                }));
  }

  /** Says that the handler is done with a deletion, so that no later term repeats it. */
  void delivered(ObjectId id, StoredObject state) {
    Optional.ofNullable(missed).ifPresent(deletions -> deletions.delivered(id, state));
  }

  private void replay(Predicate<PartitionId> partitions, Predicate<ResourceKey> gained) {
    Optional.ofNullable(missed)
        .ifPresent(deletions -> deletions.owed(partitions, gained).forEach(delivery::missed));
  }

  /** Says which store a partition's objects are in from now on; null for none. */
  void show(PartitionId origin, @Nullable Store store, EventCause ifNew) {
    Feed feed = store == null ? feeds.remove(origin) : feeds.get(origin);
    if (feed != null) {
      feed.store.move(feed, store);
      feed.store = store == null ? feed.store : store;
    } else if (store != null) {
      feed = new Feed(origin.cluster(), store);
      feeds.put(origin, feed);
      store.listen(feed, Map.of(), ifNew);
    }
  }

  /**
   * A shard that is gained delivers its objects as added, and one that is lost delivers nothing.
   */
  void follow(ShardSet next) {
    ShardSet before = share;
    share = next;
    ShardSet kept = before.keptIn(next);
    if (!kept.equals(before)) {
      int lost = all().stream().mapToInt(feed -> feed.narrow(kept)).sum();
      delivery.update(() -> delivery.forget(id -> !kept.contains(id.key()), lost));
    }
    if (!kept.equals(next)) {
      replay(
          origin -> !feeds.containsKey(origin), key -> next.contains(key) && !kept.contains(key));
      feeds.forEach((origin, feed) -> feed.widen(origin, next));
      delivery.tookOver();
    }
  }

  void detach() {
    feeds.values().forEach(feed -> feed.store.unlisten(feed));
    feeds.clear();
  }
}
