package io.github.kubeinformer.internal.store;

import io.github.kubeinformer.ResourceKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.WeakHashMap;
import java.util.function.Predicate;

/**
 * Notes what went wrong with particular states of objects. A note is dropped when its state is
 * garbage-collected. Thread-safe.
 */
public final class ObjectFaults {

  // Guarded by this.
  private final Map<StoredObject, String> notes = new WeakHashMap<>();

  /** Adds a note, and returns whether the state had none. */
  public synchronized boolean add(StoredObject object, String note) {
    return notes.put(object, note) == null;
  }

  /** Returns a state that passes the test, with its note. The test runs with no lock held. */
  public Optional<Map.Entry<StoredObject, String>> find(Predicate<StoredObject> test) {
    List<Map.Entry<StoredObject, String>> all = new ArrayList<>(0);
    synchronized (this) {
      notes.forEach((object, note) -> all.add(Map.entry(object, note)));
    }
    return all.stream().filter(fault -> test.test(fault.getKey())).findFirst();
  }

  public synchronized boolean isEmpty() {
    return notes.isEmpty();
  }

  /** Returns the notes on the states that pass the test. */
  public synchronized SortedMap<ResourceKey, String> current(Predicate<StoredObject> isCurrent) {
    SortedMap<ResourceKey, String> current = new TreeMap<>();
    notes.forEach(
        (object, note) -> {
          if (isCurrent.test(object)) {
            current.put(object.key(), note);
          }
        });
    return current;
  }
}
