package io.github.kubeinformer.internal.delivery;

import io.github.kubeinformer.EventCause;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.election.ShardSet;
import io.github.kubeinformer.internal.store.Change;
import io.github.kubeinformer.internal.store.ChangeFeed;
import io.github.kubeinformer.internal.store.PartitionId;
import io.github.kubeinformer.internal.store.Store;
import io.github.kubeinformer.internal.store.StoredObject;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Brings an informer's changes to one delivery, as far as they are in the shards that this replica
 * owns. A handler that is not sharded owns all. Confined to the control lock, apart from {@link
 * #partitions} and {@link #delivered}.
 */
final class ShardFilter {

  /** Passes on one partition's changes. */
  final class Listener implements Store.Listener {
    private final PartitionId partition;

    /** Written under the store's lock, so that each change is on one side of it. */
    private volatile ShardSet shown = owned;

    private Listener(PartitionId partition) {
      this.partition = partition;
    }

    @Override
    public Runnable prepare(List<Change> changes, EventCause cause) {
      ShardSet before = shown;
      Runnable commit = delivery.prepare(cluster(), within(before, changes), cause);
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
      delivery.changed(cluster(), within(shown, changes), cause);
    }

    String cluster() {
      return partition.cluster();
    }

    Stream<ResourceKey> keysIn(Store store) {
      return store.snapshot().stream().map(StoredObject::key).filter(shown::contains);
    }

    void resync(Store store, ResourceKey key) {
      store.show(
          this,
          key,
          state -> {
            if (shown.contains(key)) {
              delivery.update(() -> delivery.resync(cluster(), state));
            }
          });
    }

    /** Under the store's lock each deletion comes once: either as a missed one, or as a change. */
    private void start(Store store) {
      store.consistently(
          () -> {
            replay(partition::equals, shown::contains);
            store.listen(this, Map.of(), EventCause.INITIAL);
            return store;
          });
    }

    /** Returns how many objects it has stopped showing. */
    private int narrow(Store store, ShardSet kept) {
      return store.consistently(
          () -> {
            ShardSet before = shown;
            shown = kept;
            return between(store, kept, before).size();
          });
    }

    private void widen(Store store, ShardSet more) {
      store.consistently(
          () -> {
            replay(partition::equals, key -> more.contains(key) && !shown.contains(key));
            List<Change> gained = between(store, shown, more);
            shown = more;
            delivery.changed(cluster(), gained, EventCause.INITIAL);
            return gained.size();
          });
    }
  }

  private final Delivery delivery;
  private final ChangeFeed feed;
  private final @Nullable MissedDeletions missed;
  private final ChangeFeed.Subscriber<Listener> subscriber;
  private ShardSet owned;

  /** Gives the delivery the deletions that it has missed, and then the objects in its shards. */
  ShardFilter(
      Delivery delivery,
      ChangeFeed feed,
      String cluster,
      ShardSet owned,
      @Nullable MissedDeletions missed) {
    this.delivery = delivery;
    this.feed = feed;
    this.owned = owned;
    this.missed = missed;
    replay(partition -> !feed.has(partition), owned::contains);
    this.subscriber = feed.subscribe(cluster, Listener::new, Listener::start);
  }

  Collection<ChangeFeed.Attachment<Listener>> partitions() {
    return subscriber.attachments();
  }

  /** Says that the handler is done with a deletion, so that no later term repeats it. */
  void delivered(ObjectId id, StoredObject state) {
    Optional.ofNullable(missed).ifPresent(deletions -> deletions.delivered(id, state));
  }

  /**
   * A shard that is gained delivers its objects as added, and one that is lost delivers nothing.
   */
  void follow(ShardSet next) {
    ShardSet before = owned;
    owned = next;
    ShardSet kept = before.keptIn(next);
    if (!kept.equals(before)) {
      int lost =
          partitions().stream().mapToInt(one -> one.listener().narrow(one.store(), kept)).sum();
      delivery.update(() -> delivery.forget(id -> !kept.contains(id.key()), lost));
    }
    if (!kept.equals(next)) {
      replay(partition -> !feed.has(partition), key -> next.contains(key) && !kept.contains(key));
      partitions().forEach(one -> one.listener().widen(one.store(), next));
      delivery.tookOver();
    }
  }

  void close() {
    subscriber.close();
  }

  private void replay(Predicate<PartitionId> partitions, Predicate<ResourceKey> gained) {
    Optional.ofNullable(missed)
        .ifPresent(deletions -> deletions.owed(partitions, gained).forEach(delivery::missed));
  }

  private static List<Change> within(ShardSet shards, List<Change> changes) {
    return shards.equals(ShardSet.ALL)
        ? changes
        : changes.stream().filter(change -> shards.contains(change.key())).toList();
  }

  private static List<Change> between(Store store, ShardSet less, ShardSet more) {
    return store.snapshot().stream()
        .filter(object -> more.contains(object.key()) && !less.contains(object.key()))
        .map(Change::added)
        .toList();
  }
}
