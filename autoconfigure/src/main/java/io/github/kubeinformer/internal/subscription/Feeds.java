package io.github.kubeinformer.internal.subscription;

import io.github.kubeinformer.EventCause;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.store.Change;
import io.github.kubeinformer.internal.store.Store;
import io.github.kubeinformer.internal.store.StoredObject;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One delivery's attachments to the stores that its informer shows. Confined to the lock of its
 * {@link Handlers}, but for {@link #all}.
 */
final class Feeds {

  /** Brings one partition's changes. */
  final class Feed implements Store.Listener {
    private final String cluster;
    private volatile Store store;

    private Feed(String cluster, Store store) {
      this.cluster = cluster;
      this.store = store;
    }

    @Override
    public Runnable prepare(List<Change> changes, EventCause cause) {
      return delivery.prepare(cluster, changes, cause);
    }

    @Override
    public void changed(List<Change> changes, EventCause cause) {
      delivery.changed(cluster, changes, cause);
    }

    String cluster() {
      return cluster;
    }

    Stream<ResourceKey> keys() {
      return store.snapshot().stream().map(StoredObject::key);
    }

    void resync(ResourceKey key) {
      store.show(this, key, state -> delivery.update(() -> delivery.resync(cluster, state)));
    }
  }

  private final Delivery delivery;
  private final Map<Origin, Feed> feeds = new ConcurrentHashMap<>(2);

  Feeds(Delivery delivery) {
    this.delivery = delivery;
  }

  Collection<Feed> all() {
    return feeds.values();
  }

  /** Says which store a partition's objects are in from now on; null for none. */
  void show(Origin origin, @Nullable Store store, EventCause ifNew) {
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

  void detach() {
    feeds.values().forEach(feed -> feed.store.unlisten(feed));
    feeds.clear();
  }
}
