package io.github.kubeinformer.internal.derived;

import io.github.kubeinformer.ViewChange;
import io.github.kubeinformer.internal.informer.ViewContent;
import java.util.BitSet;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.NavigableMap;
import java.util.Set;
import java.util.TreeMap;
import org.jspecify.annotations.Nullable;

/**
 * A view's entries in the order of their last changes, and how far each subscriber has come. All
 * subscribers share it, so a change costs nothing for those that are stalled, and each takes two
 * bits for an entry. Thread-safe.
 *
 * @param <K> the key
 * @param <V> the value
 */
final class ChangeLog<K, V> {

  /** One subscriber's place. */
  static final class Cursor {
    private final Runnable wake;
    private final int slot;

    /** The entries that were born up to this moment come before {@code SYNCED}. */
    private final long joined;

    private boolean synced;
    private boolean left;

    /** The moment of the last birth that was passed, or once synced, of the last change. */
    private long passed;

    private Cursor(Runnable wake, int slot, long joined) {
      this.wake = wake;
      this.slot = slot;
      this.joined = joined;
    }
  }

  /** An entry, or a removal of which some subscriber has yet to hear. */
  private static final class Item<K, V> {
    private final K key;
    private final long born;

    /** The subscribers that have been sent the key, and not its removal. */
    private final BitSet known = new BitSet(1);

    /** The subscribers that have been sent the present value. */
    private final BitSet current = new BitSet(1);

    private ViewContent.@Nullable Held<V> held;
    private long changed;

    Item(K key, long born) {
      this.key = key;
      this.born = born;
    }
  }

  // Guarded by this.
  private final Map<K, Item<K, V>> byKey = new HashMap<>();
  private final NavigableMap<Long, Item<K, V>> byBirth = new TreeMap<>();
  private final NavigableMap<Long, Item<K, V>> byChange = new TreeMap<>();
  private final BitSet slots = new BitSet();
  private Set<Cursor> idle = new LinkedHashSet<>();
  private long now;

  synchronized ViewContent.@Nullable Held<V> get(K key) {
    Item<K, V> item = byKey.get(key);
    return item == null ? null : item.held;
  }

  /** Notes a key's new value, or with null its removal. */
  synchronized void set(K key, ViewContent.@Nullable Held<V> held) {
    now++;
    Item<K, V> item = byKey.computeIfAbsent(key, first -> new Item<>(key, now));
    byBirth.putIfAbsent(item.born, item);
    byChange.remove(item.changed);
    item.changed = now;
    item.held = held;
    item.current.clear();
    byChange.put(now, item);
    dropIfForgotten(item);
  }

  /** Wakes the subscribers that have asked for more than there was. Call with no lock held. */
  void wakeIdle() {
    takeIdle().forEach(cursor -> cursor.wake.run());
  }

  private synchronized Set<Cursor> takeIdle() {
    Set<Cursor> taken = idle;
    idle = new LinkedHashSet<>();
    return taken;
  }

  synchronized Cursor join(Runnable wake) {
    Cursor cursor = new Cursor(wake, slots.nextClearBit(0), now);
    slots.set(cursor.slot);
    return cursor;
  }

  synchronized void leave(Cursor cursor) {
    cursor.left = true;
    idle.remove(cursor);
    slots.clear(cursor.slot);
    Map<Long, Item<K, V>> perhapsSent =
        cursor.synced ? byBirth : byBirth.headMap(cursor.passed, true);
    for (Item<K, V> item : List.copyOf(perhapsSent.values())) {
      item.known.clear(cursor.slot);
      item.current.clear(cursor.slot);
      dropIfForgotten(item);
    }
  }

  /** Returns what to send next. If there is nothing, the subscriber is woken when there may be. */
  synchronized @Nullable ViewChange<K, V> next(Cursor cursor) {
    while (!cursor.left) {
      Map.Entry<Long, Item<K, V>> next =
          (cursor.synced ? byChange : byBirth).higherEntry(cursor.passed);
      if (!cursor.synced && (next == null || next.getKey() > cursor.joined)) {
        cursor.synced = true;
        cursor.passed = cursor.joined;
        return new ViewChange<>(ViewChange.Type.SYNCED, null, null);
      } else if (next == null) {
        idle.add(cursor);
        return null;
      }
      cursor.passed = next.getKey();
      ViewChange<K, V> change = newsFor(cursor.slot, next.getValue());
      if (change != null) {
        return change;
      }
    }
    return null;
  }

  private @Nullable ViewChange<K, V> newsFor(int slot, Item<K, V> item) {
    ViewContent.Held<V> held = item.held;
    if (held != null && !item.current.get(slot)) {
      item.known.set(slot);
      item.current.set(slot);
      return new ViewChange<>(ViewChange.Type.PUT, item.key, held.value());
    } else if (held == null && item.known.get(slot)) {
      item.known.clear(slot);
      dropIfForgotten(item);
      return new ViewChange<>(ViewChange.Type.REMOVED, item.key, null);
    }
    return null;
  }

  private void dropIfForgotten(Item<K, V> item) {
    if (item.held == null && item.known.isEmpty()) {
      byKey.remove(item.key);
      byBirth.remove(item.born);
      byChange.remove(item.changed);
    }
  }
}
