package io.github.kubeinformer.internal.store;

import io.github.kubeinformer.ResourceKey;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.BiFunction;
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

  private final BiFunction<StoredObject, SharedBinding, Collection<String>> values;
  private final Map<String, Bucket> buckets = new HashMap<>();

  /**
   * The buckets that each key is in. Null if an earlier state's values can be computed again, which
   * halves the index's size.
   */
  private final @Nullable Map<ResourceKey, List<Bucket>> memberships;

  /** Makes an index whose function always gives the same values for the same state. */
  public Index(Function<StoredObject, Collection<String>> values) {
    this.values = (object, unused) -> values.apply(object);
    this.memberships = null;
  }

  /** The user's code might not give the same answer twice, so its answers are remembered. */
  public Index(BiFunction<StoredObject, SharedBinding, Collection<String>> values) {
    this.values = values;
    this.memberships = new HashMap<>();
  }

  /** Returns the keys with a value. The set is live, so use it only under the store's lock. */
  public Set<ResourceKey> keys(String value) {
    Bucket bucket = buckets.get(value);
    return bucket == null ? Set.of() : Collections.unmodifiableSet(bucket.keys());
  }

  /** Returns the values that some key has. The set is live too. */
  public Set<String> values() {
    return Collections.unmodifiableSet(buckets.keySet());
  }

  /** The keys with one of some values, of which no key has two. Use it under the store's lock. */
  public record AnyOf(Index index, List<String> values) {
    public int size() {
      int size = 0;
      for (String value : values) {
        size += index.keys(value).size();
      }
      return size;
    }

    private boolean contains(ResourceKey key) {
      return values.stream().anyMatch(value -> index.keys(value).contains(key));
    }
  }

  public AnyOf anyOf(List<String> choices) {
    return new AnyOf(this, choices);
  }

  public static AnyOf rarest(List<AnyOf> terms) {
    return terms.size() == 1
        ? terms.get(0)
        : Collections.min(terms, Comparator.comparingInt(AnyOf::size));
  }

  /** Returns the keys that are in every term. It looks only at those of the rarest term. */
  public static List<ResourceKey> keysWithAll(List<AnyOf> terms) {
    AnyOf rarest = rarest(terms);
    List<ResourceKey> keys = new ArrayList<>();
    for (String value : rarest.values()) {
      keys.addAll(rarest.index().keys(value));
    }
    if (terms.size() > 1) {
      terms.forEach(term -> keys.removeIf(key -> !term.contains(key)));
    }
    return keys;
  }

  /** What one change does: which values its object is known to lose, and which it then has. */
  private record Move(Change change, Collection<String> lost, Collection<String> held) {}

  @Override
  public Update begin(boolean atOnce) {
    List<Move> moves = new ArrayList<>(1);
    return new Update() {
      @Override
      public void add(Change change, SharedBinding binding) {
        moves.add(moveOf(change, binding));
      }

      @Override
      public void commit(Predicate<Change> applies) {
        for (Move move : moves) {
          if (applies.test(move.change())) {
            apply(move.change().key(), move);
          }
        }
      }
    };
  }

  private Move moveOf(Change change, SharedBinding binding) {
    Collection<String> held = change.deleted() ? List.of() : values.apply(change.after(), binding);
    Collection<String> had =
        memberships != null || change.before() == null
            ? List.of()
            : values.apply(change.before(), binding);
    // A relist holds all its moves at once, and most lose nothing.
    boolean loses = !had.isEmpty() && !new HashSet<>(held).containsAll(had);
    return new Move(change, loses ? had : List.of(), held);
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
