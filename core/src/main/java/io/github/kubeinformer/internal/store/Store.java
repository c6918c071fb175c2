package io.github.kubeinformer.internal.store;

import static java.util.Objects.requireNonNull;

import io.github.kubeinformer.EventCause;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.wire.ScannedObject;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.IdentityHashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The objects of one watch. One strand writes; any thread reads.
 *
 * <p>A write first lets everything attached do its slow work without the lock. Then, in one hold of
 * the lock, it changes the objects, the indexes and views, and the handlers' queues, in that order.
 */
public final class Store {

  /** Hears of each change exactly once, in order. */
  public interface Listener {

    /**
     * Is called under the store's lock, except when {@link Store#move} reports that all objects are
     * gone.
     */
    void changed(List<Change> changes, EventCause cause);

    /**
     * Is called with no lock held, before the changes apply. Returns the action to run under the
     * lock.
     */
    default Runnable prepare(List<Change> changes, EventCause cause) {
      return () -> changed(changes, cause);
    }
  }

  private static final int FILL_BATCH = 64;

  private final Compressor compressor;

  // Written under this object's lock.
  private volatile Map<ResourceKey, StoredObject> objects = new ConcurrentHashMap<>();
  private volatile List<StoreIndex> indexes = List.of();
  private volatile List<Listener> listeners = List.of();

  // Guarded by this.
  private final Map<ResourceKey, String> refused = new HashMap<>();
  private long bytes;

  public Store(boolean holdsSecrets) {
    this.compressor = new Compressor(!holdsSecrets);
  }

  public @Nullable StoredObject get(ResourceKey key) {
    return objects.get(key);
  }

  public int size() {
    return objects.size();
  }

  /** Returns the compressed size of the objects. */
  public synchronized long bytes() {
    return bytes;
  }

  public synchronized List<StoredObject> snapshot() {
    return new ArrayList<>(objects.values());
  }

  /** Returns the objects that are too large or too deep to keep, each with the reason. */
  public synchronized Map<ResourceKey, String> refused() {
    return Map.copyOf(refused);
  }

  /** Reads from this store and its indexes and views, all as of one moment. */
  public synchronized <R> R consistently(Supplier<R> read) {
    return read.get();
  }

  public void put(ScannedObject object) {
    StoredObject before = objects.get(object.key());
    if (before == null || !before.hasVersionOf(object)) {
      StoredObject after = compressor.compress(before, object);
      List<Change> changes = new ArrayList<>(2);
      Change.between(before, after, changes);
      write(changes, EventCause.WATCH, () -> objects.put(after.key(), after));
    }
  }

  public void remove(ScannedObject lastState) {
    StoredObject before = objects.get(lastState.key());
    if (before != null) {
      StoredObject last =
          before.hasUidOf(lastState) ? compressor.compress(before, lastState) : before;
      write(
          List.of(new Change(before, last, true)),
          EventCause.WATCH,
          () -> objects.remove(before.key()));
    }
  }

  /** Begins a list. Unchanged objects keep their bytes, so a relist does not double the heap. */
  public Staging stage() {
    return new Staging();
  }

  /** A list that is being gathered, out of readers' sight. It may be dropped at any point. */
  public final class Staging {
    private final Map<ResourceKey, StoredObject> staged = new ConcurrentHashMap<>();

    private Staging() {}

    public void add(ScannedObject object) {
      StoredObject before = objects.get(object.key());
      boolean same = before != null && before.hasVersionOf(object) && before.hasContentOf(object);
      StoredObject after = before != null && same ? before : compressor.compress(before, object);
      staged.put(after.key(), after);
    }

    /** Makes this list the whole content. */
    public void publish() {
      write(
          Change.between(objects, staged, Object::equals),
          EventCause.RELIST,
          () -> objects = staged);
    }
  }

  /**
   * Applies all later changes to an index. The objects that are here already need {@link #fill}.
   */
  public synchronized void attach(StoreIndex index) {
    indexes = plus(indexes, index);
  }

  public synchronized void detach(StoreIndex index) {
    indexes = minus(indexes, index);
  }

  /**
   * Adds the present objects to an index, on the caller's thread, while writes carry on. It takes
   * the lock for a few objects at a time.
   */
  public void fill(StoreIndex index) {
    // An object that this passes over, or finds out of date, has changed since the index was
    // attached, and so is in it already.
    for (Iterator<StoredObject> rest = objects.values().iterator(); rest.hasNext(); ) {
      List<Change> batch = new ArrayList<>();
      while (rest.hasNext() && batch.size() < FILL_BATCH) {
        batch.add(Change.added(rest.next()));
      }
      StoreIndex.Update update = index.begin(false);
      batch.forEach(change -> update.add(change, SharedBinding.NONE));
      synchronized (this) {
        update.commit(change -> change.after().equals(objects.get(change.key())));
      }
    }
  }

  /** Tells the listener how this store differs from what it knows, and from then on of changes. */
  public synchronized void listen(
      Listener listener, Map<ResourceKey, StoredObject> known, EventCause cause) {
    listenFromNow(listener);
    listener.changed(Change.between(known, objects, StoredObject::hasSameVersion), cause);
  }

  public synchronized void listenFromNow(Listener listener) {
    listeners = plus(listeners, listener);
  }

  public synchronized void unlisten(Listener listener) {
    listeners = minus(listeners, listener);
  }

  /**
   * Takes a listener to a store with the same objects at another API version, or tells it that all
   * are gone.
   */
  public void move(Listener listener, @Nullable Store replacement) {
    Map<ResourceKey, StoredObject> known = handOver(listener);
    if (replacement == null) {
      listener.changed(known.values().stream().map(Change::gone).toList(), EventCause.SCOPE_CHANGE);
    } else {
      replacement.listen(listener, known, EventCause.RELIST);
    }
  }

  /** Stops telling the listener, and returns the objects as it last heard of them. */
  private synchronized Map<ResourceKey, StoredObject> handOver(Listener listener) {
    unlisten(listener);
    return new HashMap<>(objects);
  }

  /** Shows a listener the present state of an object, in order with the changes that it hears. */
  public synchronized void show(Listener listener, ResourceKey key, Consumer<StoredObject> action) {
    StoredObject object = objects.get(key);
    if (object != null && listeners.contains(listener)) {
      action.accept(object);
    }
  }

  private void write(List<Change> changes, EventCause cause, Runnable changeObjects) {
    IdentityHashMap<Object, Runnable> commits = new IdentityHashMap<>(4);
    // Whatever is attached during the slow part is prepared in a further round.
    do {
      List<StoreIndex.Update> updates = new ArrayList<>();
      for (StoreIndex index : indexes) {
        if (!commits.containsKey(index)) {
          StoreIndex.Update update = index.begin(cause == EventCause.RELIST);
          updates.add(update);
          commits.put(index, () -> update.commit(change -> true));
        }
      }
      for (Change change : changes) {
        SharedBinding binding = new SharedBinding();
        updates.forEach(update -> update.add(change, binding));
      }
      for (Listener listener : listeners) {
        commits.computeIfAbsent(listener, key -> listener.prepare(changes, cause));
      }
    } while (!commit(changes, changeObjects, commits));
  }

  private synchronized boolean commit(
      List<Change> changes, Runnable changeObjects, IdentityHashMap<Object, Runnable> commits) {
    if (!commits.keySet().containsAll(indexes) || !commits.keySet().containsAll(listeners)) {
      return false;
    }
    changeObjects.run();
    for (Change change : changes) {
      String refusal = change.deleted() ? null : change.after().refusal();
      refused.compute(change.key(), (key, earlier) -> refusal);
      bytes +=
          (change.deleted() ? 0 : change.after().storedBytes())
              - (change.before() == null ? 0 : change.before().storedBytes());
    }
    indexes.forEach(index -> requireNonNull(commits.get(index)).run());
    listeners.forEach(listener -> requireNonNull(commits.get(listener)).run());
    return true;
  }

  private static <E> List<E> plus(List<E> list, E element) {
    return Stream.concat(list.stream(), Stream.of(element)).toList();
  }

  private static <E> List<E> minus(List<E> list, E element) {
    return list.stream().filter(other -> !other.equals(element)).toList();
  }
}
