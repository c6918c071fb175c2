package io.github.kubeinformer;

import org.jspecify.annotations.Nullable;

/**
 * One item of a view's stream. A subscriber gets a {@code PUT} for each entry, one {@code SYNCED},
 * and then changes. A map that applies them all comes to equal the view.
 *
 * <p>While a subscriber has no demand, its changes merge by key, and it holds no thread. It is
 * never told to remove a key that it was not sent. Signals come on handler threads. The stream
 * completes when the view is closed, or the application begins to shut down.
 *
 * @param type what has happened
 * @param key null for {@code SYNCED}
 * @param value null unless the type is {@code PUT}
 * @param <K> the view's key
 * @param <V> the view's value
 */
public record ViewChange<K, V>(Type type, @Nullable K key, @Nullable V value) {

  /** What has happened. */
  public enum Type {
    /** The key has this value. */
    PUT,
    /** The key has left the view. */
    REMOVED,
    /** Every entry that the view had at the subscription, and still has, has been sent. */
    SYNCED
  }
}
