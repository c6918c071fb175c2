package io.github.kubeinformer.internal.store;

import io.github.kubeinformer.ResourceKey;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;

/** The keys of one store by some values of their objects. Guarded by the store's lock. */
public final class Index implements Derived {

  /** One value's keys. Objects refer to it, so the value's text is held once. */
  private record Bucket(String value, Set<ResourceKey> keys) {}

  private final Function<StoredObject, Collection<String>> values;
  private final Map<String, Bucket> buckets = new HashMap<>();

  /** Remembered, because the user's method might not give the same answer twice. */
  private final Map<ResourceKey, List<Bucket>> memberships = new HashMap<>();

  public Index(Function<StoredObject, Collection<String>> values) {
    this.values = values;
  }

  public List<ResourceKey> keys(String value) {
    Bucket bucket = buckets.get(value);
    return bucket == null ? List.of() : new ArrayList<>(bucket.keys());
  }

  @Override
  public Consumer<Predicate<Change>> prepare(List<Change> changes, boolean atOnce) {
    List<Collection<String>> computed =
        changes.stream()
            .map(change -> change.deleted() ? List.<String>of() : values.apply(change.after()))
            .toList();
    return applies -> {
      for (int i = 0; i < changes.size(); i++) {
        if (applies.test(changes.get(i))) {
          set(changes.get(i).key(), computed.get(i));
        }
      }
    };
  }

  private void set(ResourceKey key, Collection<String> newValues) {
    for (Bucket bucket : memberships.getOrDefault(key, List.of())) {
      bucket.keys().remove(key);
      if (bucket.keys().isEmpty()) {
        buckets.remove(bucket.value());
      }
    }
    List<Bucket> joined = new ArrayList<>();
    for (String value : newValues) {
      Bucket bucket = buckets.computeIfAbsent(value, text -> new Bucket(text, new HashSet<>(2)));
      if (bucket.keys().add(key)) {
        joined.add(bucket);
      }
    }
    memberships.compute(key, (same, earlier) -> joined.isEmpty() ? null : List.copyOf(joined));
  }
}
