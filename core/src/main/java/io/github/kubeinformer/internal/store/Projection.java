package io.github.kubeinformer.internal.store;

import io.github.kubeinformer.ResourceKey;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Predicate;

/**
 * The part of a view that belongs to one store. It is written under the store's lock, and read
 * without a lock.
 *
 * @param <T> the bound type
 * @param <V> the projected value
 */
public final class Projection<T, V> implements StoreIndex {

  private final Decoder<T> decoder;
  private final BiFunction<StoredObject, T, Optional<V>> function;
  private volatile Map<ResourceKey, V> values = new ConcurrentHashMap<>();

  public Projection(Decoder<T> decoder, BiFunction<StoredObject, T, Optional<V>> function) {
    this.decoder = decoder;
    this.function = function;
  }

  public Map<ResourceKey, V> values() {
    return values;
  }

  @Override
  public Consumer<Predicate<Change>> prepare(List<Change> changes, boolean atOnce) {
    List<Map.Entry<Change, Optional<V>>> updates = new ArrayList<>(changes.size());
    for (Change change : changes) {
      if (change.deleted()) {
        updates.add(Map.entry(change, Optional.empty()));
      } else {
        // An object that no longer fits keeps its last value.
        decoder
            .tryDecode(change.after())
            .ifPresent(
                bound -> updates.add(Map.entry(change, function.apply(change.after(), bound))));
      }
    }
    return applies -> {
      Map<ResourceKey, V> target = atOnce ? new ConcurrentHashMap<>(values) : values;
      for (Map.Entry<Change, Optional<V>> update : updates) {
        if (applies.test(update.getKey())) {
          target.compute(update.getKey().key(), (key, earlier) -> update.getValue().orElse(null));
        }
      }
      values = target;
    };
  }
}
