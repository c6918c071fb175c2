package io.github.kubeinformer;

import java.util.List;
import java.util.Map;
import java.util.concurrent.Flow;
import org.jspecify.annotations.Nullable;

/**
 * A read-only map from each object's key to a small value computed from the object, kept up to date
 * with the cache. Created by {@link Informer#view}. Thread-safe.
 *
 * <p>A lookup costs about as much as in a hash map, and returns the shared value, not a copy.
 * Iteration works on a snapshot. Reads throw where the informer's reads would: before the sync,
 * outside the informer's fixed namespaces, and after close. If an object can no longer be bound to
 * its Java type, or the projection throws on it, its last value is kept.
 *
 * @param <V> the projected value
 */
public interface InformerView<V> extends Map<ResourceKey, V>, AutoCloseable {

  /**
   * Returns one object's value, or null if it has none.
   *
   * @param namespace null or empty for a cluster-scoped object
   */
  @Nullable V get(@Nullable String namespace, String name);

  /** Returns the values of the objects that {@link Informer#byIndex} finds, decoding nothing. */
  List<V> byIndex(String index, String value);

  /**
   * Returns the view's entries and changes as a stream, as described in {@link ViewChange}. A
   * subscriber gets nothing until the informer has synced.
   */
  Flow.Publisher<ViewChange<ResourceKey, V>> changes();

  /** Stops updating the view, frees it and completes its streams. Closing twice is harmless. */
  @Override
  void close();
}
