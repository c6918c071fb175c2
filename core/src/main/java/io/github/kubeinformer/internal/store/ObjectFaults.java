package io.github.kubeinformer.internal.store;

import io.github.kubeinformer.ResourceKey;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.WeakHashMap;
import java.util.function.Predicate;
import java.util.stream.Stream;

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
    return all().filter(fault -> test.test(fault.getKey())).findFirst();
  }

  /** Returns the note on one state. */
  public synchronized Optional<String> of(StoredObject object) {
    return Optional.ofNullable(notes.get(object));
  }

  public synchronized boolean isEmpty() {
    return notes.isEmpty();
  }

  /**
   * Returns the notes on the states that pass the test, in no order. The test runs with no lock
   * held.
   */
  public Map<ResourceKey, String> current(Predicate<StoredObject> isCurrent) {
    Map<ResourceKey, String> current = new HashMap<>();
    all()
        .filter(fault -> isCurrent.test(fault.getKey()))
        .forEach(fault -> current.put(fault.getKey().key(), fault.getValue()));
    return current;
  }

  private synchronized Stream<Map.Entry<StoredObject, String>> all() {
    List<Map.Entry<StoredObject, String>> all = new ArrayList<>(notes.size());
    notes.forEach((object, note) -> all.add(Map.entry(object, note)));
    return all.stream();
  }
}
