package io.github.kubeinformer.internal.delivery;

import io.github.kubeinformer.EventCause;
import io.github.kubeinformer.Subscription;
import io.github.kubeinformer.internal.client.resource.InformerId;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.delivery.queue.WorkQueue;
import io.github.kubeinformer.internal.election.Leadership;
import io.github.kubeinformer.internal.election.Role;
import io.github.kubeinformer.internal.store.Store;
import io.github.kubeinformer.internal.support.Text;
import java.util.ArrayList;
import java.util.EnumMap;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One informer's handlers, each kept attached to the stores that the informer shows. Thread-safe.
 * Its lock is taken after the informer's, and before the leadership's and a store's.
 */
public final class Handlers {
  private final InformerId informer;
  private final HandlerRuntime runtime;
  private final Predicate<@Nullable ObjectId> behind;
  private final Runnable observer;
  private final Runnable leadershipObserver = this::refresh;

  // Guarded by this.
  private final Map<PartitionId, Store> stores = new HashMap<>(2);
  private final Map<String, Handler> byName = new LinkedHashMap<>(2);
  private final List<Store.Listener> taps = new ArrayList<>(0);
  private final Map<Role, Integer> byRole = new EnumMap<>(Role.class);
  private boolean synced;
  private boolean everReadable;
  private boolean closed;

  /** The observer is told that a handler has come or gone. It only hands work over. */
  public Handlers(
      InformerId informer,
      HandlerRuntime runtime,
      Predicate<@Nullable ObjectId> behind,
      Runnable observer) {
    this.behind = behind;
    this.informer = informer;
    this.runtime = runtime;
    this.observer = observer;
  }

  /** Returns nothing once this is closed. */
  public synchronized Optional<Subscription> add(HandlerPlan plan) {
    plan.role().map(runtime::leadership).ifPresent(Leadership::checkName);
    if (closed) {
      return Optional.empty();
    }
    String name = Text.firstFree(plan.options().name(), byName.keySet());
    Handler handler =
        new Handler(informer, name, plan, runtime, stores, behind, this::remove, observer);
    stores.forEach(handler::show);
    byName.put(name, handler);
    countRole(handler, 1);
    handler.refresh(synced);
    observer.run();
    return Optional.of(handler);
  }

  public synchronized List<Handler> list() {
    return List.copyOf(byName.values());
  }

  /** Tells whether some handler is called only on a replica in this role. */
  public synchronized boolean hasRole(Role role) {
    return byRole.getOrDefault(role, 0) > 0;
  }

  /** Says which store a partition's objects are in from now on; null for none. */
  public synchronized void show(PartitionId partition, @Nullable Store store) {
    Store before = store == null ? stores.remove(partition) : stores.put(partition, store);
    if (Objects.equals(before, store)) {
      return;
    }
    for (Store.Listener tap : taps) {
      if (before != null) {
        before.move(tap, store);
      } else if (store != null) {
        store.listen(tap, Map.of(), EventCause.SCOPE_CHANGE);
      }
    }
    byName.values().forEach(handler -> handler.show(partition, store));
  }

  /** Says that a cluster's objects are gone. */
  public synchronized void hide(String cluster) {
    stores.keySet().stream()
        .filter(origin -> origin.cluster().equals(cluster))
        .toList()
        .forEach(origin -> show(origin, null));
  }

  /** Says that a cluster has come or gone, which a whole set shows even if it has no objects. */
  public synchronized void noteCluster(String cluster) {
    byName.values().stream()
        .flatMap(handler -> handler.delivery().stream())
        .forEach(delivery -> delivery.changed(cluster, List.of(), EventCause.SCOPE_CHANGE));
  }

  /** Has a listener that is no handler hear of all changes from now on, until the close. */
  public synchronized void tap(Store.Listener listener) {
    if (!closed) {
      taps.add(listener);
      stores.values().forEach(store -> store.listenFromNow(listener));
    }
  }

  /** Says whether the stores are the informer's content, and whether it has ever been readable. */
  public synchronized void setState(boolean isSynced, boolean hasBeenReadable) {
    if (synced != isSynced || everReadable != hasBeenReadable) {
      synced = isSynced;
      everReadable = hasBeenReadable;
      updateClaims();
      refresh();
    }
  }

  /** Has each handler notice that the application or the Lease has started or stopped it. */
  public synchronized void refresh() {
    byName.values().forEach(handler -> handler.refresh(synced));
  }

  /** Starts each handler afresh, with no retries, a new resync period and a new log budget. */
  public synchronized void restart() {
    byName.values().forEach(Handler::reset);
    refresh();
  }

  /** Returns the queues that this has closed. */
  public synchronized List<WorkQueue<?>> close() {
    closed = true;
    List<WorkQueue<?>> ended =
        list().stream().<WorkQueue<?>>flatMap(handler -> end(handler).stream()).toList();
    taps.forEach(tap -> stores.values().forEach(store -> store.unlisten(tap)));
    stores.clear();
    return ended;
  }

  private void remove(Handler handler) {
    end(handler).ifPresent(WorkQueue::awaitEntry);
  }

  private synchronized Optional<WorkQueue<?>> end(Handler handler) {
    Optional<WorkQueue<?>> last = handler.end();
    if (byName.remove(handler.name(), handler)) {
      countRole(handler, -1);
      observer.run();
    }
    return last;
  }

  private void countRole(Handler handler, int step) {
    handler
        .plan()
        .role()
        .ifPresent(
            role -> {
              byRole.merge(role, step, Integer::sum);
              updateClaims();
            });
  }

  private void updateClaims() {
    // Another cluster that cannot be reached must not keep the work of all others from being done.
    boolean able = everReadable || !informer.cluster().equals(ObjectId.LOCAL);
    byRole.forEach(
        (role, handlers) -> {
          if (handlers > 0) {
            runtime.leadership(role).claim(leadershipObserver, able);
          } else {
            runtime.leadership(role).dropClaim(leadershipObserver);
          }
        });
  }
}
