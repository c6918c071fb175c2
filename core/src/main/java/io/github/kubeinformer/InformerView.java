package io.github.kubeinformer;

import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * A read-only map from each object's key to a small value of the caller's, kept up to date with the
 * cache. Made by {@link Informer#view}. Thread-safe.
 *
 * <p>A lookup costs about what a hash map's does, and gives the shared value, not a copy. Iterating
 * works on a snapshot. Reads throw where the informer's would: before the sync, outside a fixed
 * scope, and after close. If an object stops fitting its Java type, its last value stays.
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

  /** Stops updating the view and frees it. Closing twice is harmless. */
  @Override
  void close();
}
