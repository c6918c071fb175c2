package io.github.kubeinformer.internal.store;

import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;

/** The indexes and views that one informer keeps in one store. Thread-safe. */
public final class PartitionIndexes {
  private static final class Entry {
    private final StoreIndex index;
    private volatile boolean filled;

    Entry(StoreIndex index) {
      this.index = index;
    }

    void fill(Store store) {
      if (!filled) {
        store.fill(index);
        filled = true;
      }
    }

    synchronized void fillOnce(Store store) {
      fill(store);
    }
  }

  private final Store store;

  // Written under this object's lock.
  private final Map<IndexSpec<?>, Entry> entries = new ConcurrentHashMap<>(4);
  private boolean released;

  public PartitionIndexes(Store store) {
    this.store = store;
  }

  /**
   * Returns the index, after building it if need be. Call with no lock held. Usually one thread
   * fills it while the others wait. If filling runs the user's code, which might be waiting for
   * those threads, each thread fills it instead.
   */
  @SuppressWarnings("unchecked") // Each index was made by the spec that is its key.
  public <D extends StoreIndex> D get(IndexSpec<D> spec) {
    Entry entry = entries.get(spec);
    if (entry == null) {
      entry = attach(spec);
    }
    if (spec.runsUserCode()) {
      entry.fill(store);
    } else if (!entry.filled) {
      entry.fillOnce(store);
    }
    return (D) entry.index;
  }

  public synchronized void drop(IndexSpec<?> spec) {
    Entry entry = entries.remove(spec);
    if (entry != null) {
      store.detach(entry.index);
    }
  }

  public synchronized void release() {
    released = true;
    List.copyOf(entries.keySet()).forEach(this::drop);
  }

  private synchronized Entry attach(IndexSpec<?> spec) {
    Entry entry = entries.get(spec);
    if (entry == null) {
      entry = new Entry(spec.newIndex());
      // A read that races with a close gets an index of its own, which nothing keeps.
      if (!released && !spec.isClosed()) {
        store.attach(entry.index);
        entries.put(spec, entry);
      }
    }
    return entry;
  }
}
