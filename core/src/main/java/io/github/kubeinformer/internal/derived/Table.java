package io.github.kubeinformer.internal.derived;

import static java.util.Objects.requireNonNull;

import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.informer.ViewContent;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.NavigableSet;
import java.util.Objects;
import java.util.TreeSet;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiFunction;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A derived view's entries, and which object gave each. Thread-safe. A lookup takes no lock, and
 * values are compared with none held.
 *
 * @param <K> the key
 * @param <V> the value
 */
final class Table<K, V> {

  /** One object's share of the table. */
  static final class Owner<K, V> {
    private final ObjectId id;

    /** Tells apart the objects that have had one name. */
    private final int serial;

    // Written under the table's lock.
    private volatile List<Claim<K, V>> claims = List.of();
    private long created;
    private boolean gone;

    Owner(ObjectId id, int serial) {
      this.id = id;
      this.serial = serial;
    }

    ObjectId id() {
      return id;
    }
  }

  /** Says that one object's value for a key has changed, and what the key held before and after. */
  record Delta<K, V>(K key, @Nullable V before, @Nullable V after, boolean countChanged) {}

  private record Claim<K, V>(Owner<K, V> owner, K key, V value) {}

  private final Comparator<Claim<K, V>> oldestFirst =
      Comparator.comparing(
          Claim::owner,
          Comparator.<Owner<K, V>>comparingLong(owner -> owner.created)
              .thenComparing(owner -> owner.id.cluster())
              .thenComparing(owner -> owner.id.key())
              .thenComparingInt(owner -> owner.serial));

  // Written under this object's lock. The values have a map of their own, to be found in one step.
  private final Map<K, V> values = new ConcurrentHashMap<>();
  private final Map<K, Claim<K, V>> winners = new HashMap<>();
  private final Map<K, NavigableSet<Claim<K, V>>> losers = new HashMap<>();
  private boolean closed;

  /** A value's {@code equals} is the user's code. If it throws, the value counts as changed. */
  static boolean same(@Nullable Object one, @Nullable Object other) {
    try {
      return Objects.deepEquals(one, other);
    } catch (RuntimeException unknown) {
      return false;
    }
  }

  @Nullable V get(Object key) {
    return values.get(key);
  }

  int size() {
    return values.size();
  }

  synchronized int count(K key) {
    NavigableSet<Claim<K, V>> others = losers.get(key);
    return (winners.containsKey(key) ? 1 : 0) + (others == null ? 0 : others.size());
  }

  synchronized List<V> getAll(K key) {
    return Stream.concat(
            Stream.ofNullable(winners.get(key)),
            losers.getOrDefault(key, Collections.emptyNavigableSet()).stream())
        .map(Claim::value)
        .toList();
  }

  synchronized ViewContent.@Nullable Held<V> peek(K key) {
    V value = values.get(key);
    return value == null ? null : new ViewContent.Held<>(value, count(key));
  }

  synchronized <R> List<R> snapshot(BiFunction<K, V, R> item) {
    List<R> all = new ArrayList<>(values.size());
    values.forEach((key, value) -> all.add(item.apply(key, value)));
    return all;
  }

  /** Returns each key that an object gives, with the object whose value counts for it. */
  synchronized Map<K, ObjectId> winnersOf(Owner<K, V> owner) {
    Map<K, ObjectId> found = new LinkedHashMap<>();
    for (Claim<K, V> claim : owner.claims) {
      found.put(claim.key(), winners.getOrDefault(claim.key(), claim).owner().id);
    }
    return found;
  }

  /**
   * Replaces an object's entries, unless it has gone. Calls for one object must not overlap.
   *
   * @param created a number that sorts as the object's creation time does
   * @param entries is emptied of those that have not changed
   */
  List<Delta<K, V>> replace(Owner<K, V> owner, long created, Map<K, V> entries) {
    List<Claim<K, V>> next = new ArrayList<>(entries.size());
    List<Claim<K, V>> dropped = new ArrayList<>(0);
    for (Claim<K, V> old : owner.claims) {
      V value = entries.get(old.key());
      if (value == null) {
        dropped.add(old);
      } else if (same(old.value(), value)) {
        entries.remove(old.key());
        next.add(old);
      }
    }
    return entries.isEmpty() && dropped.isEmpty()
        ? List.of()
        : apply(owner, created, next, entries, dropped);
  }

  /** Removes an object's entries for good. */
  synchronized List<Delta<K, V>> remove(Owner<K, V> owner) {
    List<Delta<K, V>> deltas =
        apply(owner, owner.created, new ArrayList<>(0), Map.of(), owner.claims);
    owner.gone = true;
    return deltas;
  }

  synchronized void close() {
    closed = true;
    values.clear();
    winners.clear();
    losers.clear();
  }

  private synchronized List<Delta<K, V>> apply(
      Owner<K, V> owner,
      long created,
      List<Claim<K, V>> next,
      Map<K, V> given,
      List<Claim<K, V>> dropped) {
    if (closed || owner.gone) {
      return List.of();
    } else if (owner.claims.isEmpty()) {
      owner.created = created;
    }
    List<Delta<K, V>> deltas = new ArrayList<>(given.size() + dropped.size());
    // New keys come first, so that an object that moves to another key is never under neither.
    given.forEach(
        (key, value) -> {
          Claim<K, V> claim = new Claim<>(owner, key, value);
          next.add(claim);
          deltas.add(put(claim));
        });
    dropped.forEach(claim -> deltas.add(drop(claim)));
    owner.claims = List.copyOf(next);
    return deltas;
  }

  private Delta<K, V> put(Claim<K, V> claim) {
    K key = claim.key();
    Claim<K, V> winner = winners.get(key);
    if (winner != null && oldestFirst.compare(winner, claim) < 0) {
      boolean replaces = losersOf(key).remove(claim);
      losersOf(key).add(claim);
      return new Delta<>(key, winner.value(), winner.value(), !replaces);
    }
    boolean replaces = winner != null && winner.owner().equals(claim.owner());
    if (winner != null && !replaces) {
      losersOf(key).add(winner);
    }
    winners.put(key, claim);
    return new Delta<>(key, values.put(key, claim.value()), claim.value(), !replaces);
  }

  private Delta<K, V> drop(Claim<K, V> claim) {
    K key = claim.key();
    V before = values.get(key);
    NavigableSet<Claim<K, V>> others = losers.get(key);
    if (others == null) {
      winners.remove(key);
      values.remove(key);
    } else if (!others.remove(claim)) {
      Claim<K, V> heir = requireNonNull(others.pollFirst());
      winners.put(key, heir);
      values.put(key, heir.value());
    }
    if (others != null && others.isEmpty()) {
      losers.remove(key);
    }
    return new Delta<>(key, before, values.get(key), true);
  }

  private NavigableSet<Claim<K, V>> losersOf(K key) {
    return losers.computeIfAbsent(key, first -> new TreeSet<>(oldestFirst));
  }
}
