package io.github.kubeinformer.internal.store;

import io.github.kubeinformer.ResourceKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Predicate;

/**
 * The part of a view that belongs to one store. It is written under the store's lock, and read
 * without a lock.
 *
 * @param <V> the projected value
 */
public final class Projection<V> implements StoreIndex {

  private final BiFunction<StoredObject, SharedBinding, Computed<V>> function;
  private volatile Map<ResourceKey, V> values = new ConcurrentHashMap<>();

  /** An object for which the function fails keeps its last value. */
  public Projection(BiFunction<StoredObject, SharedBinding, Computed<V>> function) {
    this.function = function;
  }

  public Map<ResourceKey, V> values() {
    return values;
  }

  @Override
  public Update begin(boolean atOnce) {
    List<Map.Entry<Change, Computed<V>>> updates = new ArrayList<>(1);
    return new Update() {
      @Override
      public void add(Change change, SharedBinding binding) {
        Computed<V> result =
            change.deleted() ? Computed.of(null) : function.apply(change.after(), binding);
        if (result.succeeded()) {
          updates.add(Map.entry(change, result));
        }
      }

      @Override
      public void commit(Predicate<Change> applies) {
        Map<ResourceKey, V> target = atOnce ? new ConcurrentHashMap<>(values) : values;
        for (Map.Entry<Change, Computed<V>> update : updates) {
          if (applies.test(update.getKey())) {
            target.compute(update.getKey().key(), (key, earlier) -> update.getValue().value());
          }
        }
        values = target;
      }
    };
  }
}
