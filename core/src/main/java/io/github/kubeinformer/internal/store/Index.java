package io.github.kubeinformer.internal.store;

import io.github.kubeinformer.ResourceKey;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Finds the keys of one store's objects by values that are computed from the objects. Guarded by
 * the store's lock.
 */
public final class Index implements StoreIndex {

  /** One value's keys. Objects refer to it, so the value's text is held once. */
  private record Bucket(String value, Set<ResourceKey> keys) {}

  private final Function<StoredObject, Collection<String>> values;
  private final Map<String, Bucket> buckets = new HashMap<>();

  /**
   * The buckets that each key is in. Null if an earlier state's values can be computed again, which
   * halves the index's size.
   */
  private final @Nullable Map<ResourceKey, List<Bucket>> memberships;

  /** The user's code might not give the same answer twice, so its answers are remembered. */
  public Index(Function<StoredObject, Collection<String>> values, boolean runsUserCode) {
    this.values = values;
    this.memberships = runsUserCode ? new HashMap<>() : null;
  }

  /** Returns the keys with a value. The set is live, so use it only under the store's lock. */
  public Set<ResourceKey> keys(String value) {
    Bucket bucket = buckets.get(value);
    return bucket == null ? Set.of() : Collections.unmodifiableSet(bucket.keys());
  }

  /** What one change does: which values its object is known to lose, and which it then has. */
  private record Move(Change change, Collection<String> lost, Collection<String> held) {}

  @Override
  public Consumer<Predicate<Change>> prepare(List<Change> changes, boolean atOnce) {
    List<Move> moves = new ArrayList<>(changes.size());
    for (Change change : changes) {
      Collection<String> held = change.deleted() ? List.of() : values.apply(change.after());
      Collection<String> had =
          memberships != null || change.before() == null
              ? List.of()
              : values.apply(change.before());
      // A relist holds all its moves at once, and most lose nothing.
      boolean loses = !had.isEmpty() && !new HashSet<>(held).containsAll(had);
      moves.add(new Move(change, loses ? had : List.of(), held));
    }
    return applies -> {
      for (Move move : moves) {
        if (applies.test(move.change())) {
          apply(move.change().key(), move);
        }
      }
    };
  }

  private void apply(ResourceKey key, Move move) {
    move.lost().forEach(value -> leave(key, buckets.get(value)));
    if (memberships != null) {
      memberships.getOrDefault(key, List.of()).forEach(bucket -> leave(key, bucket));
    }
    List<Bucket> joined = new ArrayList<>(move.held().size());
    for (String value : move.held()) {
      Bucket bucket = buckets.computeIfAbsent(value, text -> new Bucket(text, new HashSet<>(2)));
      if (bucket.keys().add(key)) {
        joined.add(bucket);
      }
    }
    if (memberships != null) {
      memberships.compute(key, (same, earlier) -> joined.isEmpty() ? null : List.copyOf(joined));
    }
  }

  /** While the index is being filled, the key may not have joined yet. */
  private void leave(ResourceKey key, @Nullable Bucket bucket) {
    if (bucket != null && bucket.keys().remove(key) && bucket.keys().isEmpty()) {
      buckets.remove(bucket.value());
    }
  }
}
