package io.github.kubeinformer.internal.store;

import io.github.kubeinformer.EventCause;
import io.github.kubeinformer.internal.client.resource.InformerId;
import java.util.Collection;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * All changes of one informer's objects, in every cluster and namespace. The feed knows which store
 * each partition is in, and keeps every subscriber listening to the right ones as partitions come,
 * go and change their API version. Confined to the control lock.
 */
public final class ChangeFeed {

  /** How a listener begins with a partition that is there when it subscribes. */
  public interface Start<L> {
    void listen(L listener, Store store);
  }

  private final Map<PartitionId, Store> stores = new HashMap<>(2);
  private final Set<Subscriber<?>> subscribers = new LinkedHashSet<>(2);

  /**
   * Adds a subscriber. It hears of a change after those that subscribed earlier.
   *
   * @param cluster the one to follow, or {@link InformerId#SEVERAL} for all
   * @param listeners makes the listener for each partition
   */
  public <L extends Store.Listener> Subscriber<L> subscribe(
      String cluster, Function<PartitionId, L> listeners, Start<L> start) {
    Subscriber<L> subscriber = new Subscriber<>(cluster, listeners);
    subscribers.add(subscriber);
    stores.forEach((partition, store) -> subscriber.show(partition, store, start));
    return subscriber;
  }

  /** Has one listener hear of all changes in one cluster from now on. */
  public Subscriber<Store.Listener> subscribeFromNow(String cluster, Store.Listener listener) {
    return subscribe(cluster, any -> listener, (same, store) -> store.listenFromNow(same));
  }

  public boolean has(PartitionId partition) {
    return stores.containsKey(partition);
  }

  /** Says which store a partition's objects are in from now on. Null says that they are gone. */
  public void show(PartitionId partition, @Nullable Store store) {
    Store before = store == null ? stores.remove(partition) : stores.put(partition, store);
    if (!Objects.equals(before, store)) {
      subscribers.forEach(subscriber -> subscriber.show(partition, store));
    }
  }

  /** Says that all objects of a cluster are gone. */
  public void hide(String cluster) {
    List.copyOf(stores.keySet()).stream()
        .filter(partition -> partition.cluster().equals(cluster))
        .forEach(partition -> show(partition, null));
  }

  /**
   * One subscriber's listeners, one for each partition.
   *
   * @param <L> the listener
   */
  public final class Subscriber<L extends Store.Listener> {
    private final String cluster;
    private final Function<PartitionId, L> listeners;
    private final Map<PartitionId, Attachment<L>> attachments = new ConcurrentHashMap<>(2);

    private Subscriber(String cluster, Function<PartitionId, L> listeners) {
      this.cluster = cluster;
      this.listeners = listeners;
    }

    /** Returns a live view, which any thread may read. */
    public Collection<Attachment<L>> attachments() {
      return attachments.values();
    }

    /** Stops listening, and reports no object as gone. */
    public void close() {
      subscribers.remove(this);
      attachments().forEach(attached -> attached.store().unlisten(attached.listener()));
      attachments.clear();
    }

    private void show(PartitionId partition, @Nullable Store store) {
      show(
          partition,
          store,
          (listener, added) -> added.listen(listener, Map.of(), EventCause.SCOPE_CHANGE));
    }

    private void show(PartitionId partition, @Nullable Store store, Start<L> start) {
      if (!InformerId.covers(cluster, partition.cluster())) {
        return;
      }
      Attachment<L> before = attachments.get(partition);
      L listener = before == null ? listeners.apply(partition) : before.listener();
      attachments.compute(
          partition, (same, old) -> store == null ? null : new Attachment<>(listener, store));
      if (before != null) {
        before.store().move(listener, store);
      } else if (store != null) {
        start.listen(listener, store);
      }
    }
  }

  /** A listener, and the store that it listens to at present. */
  public record Attachment<L>(L listener, Store store) {}
}
