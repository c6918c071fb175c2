package io.github.kubeinformer;

import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.function.BiConsumer;

/**
 * A read-only map that a function computes from an informer's objects, and from whatever else the
 * function reads. Created by {@link Informer#derive}. Thread-safe.
 *
 * <ul>
 *   <li>A lookup is a hash lookup, and returns the shared value. Keys and values should be small
 *       and immutable, with {@code equals}. Iteration works on a snapshot.
 *   <li>If several objects give one key, the oldest object's value counts: by creation time, then
 *       by cluster, namespace and name. When that object drops the key, the next takes its place.
 *   <li>A read throws {@link InformerNotSyncedException} until each initial object has been tried,
 *       and {@link IllegalStateException} after the view or its informer is closed.
 *   <li>The view follows the caches with a short delay, which {@link Informer#whenSeen} does not
 *       cover. A reconciler's first read in a run waits for the work that is queued.
 *   <li>{@code equals}, {@code hashCode} and {@code toString} go by identity, and read nothing.
 * </ul>
 *
 * @param <K> the key
 * @param <V> the value
 */
public interface DerivedView<K, V> extends Map<K, V>, AutoCloseable {

  /** Returns every object's value for a key, the oldest object's first. */
  List<V> getAll(K key);

  /** Returns how many objects give a key. */
  int count(K key);

  /**
   * Completes once each initial object has been tried. Starts the informer, and those that the
   * function reads, so the stage may be awaited in {@code @PostConstruct}. It fails if the view is
   * closed first.
   */
  CompletionStage<Void> whenSynced();

  /**
   * Returns the view's entries and changes as a stream, as described in {@link ViewChange}. A key
   * whose {@link #count} changes is sent again.
   */
  Flow.Publisher<ViewChange<K, V>> changes();

  /** Stops updating the view, frees it and completes its streams. Closing twice is harmless. */
  @Override
  void close();

  /**
   * Takes the entries of one object. They replace the object's earlier entries when the function
   * returns. Any thread may give entries until then.
   *
   * @param <K> the key
   * @param <V> the value
   */
  interface Sink<K, V> extends BiConsumer<K, V> {
    /**
     * Gives one entry, which replaces one that this call has given for the same key.
     *
     * @throws NullPointerException if the key or the value is null
     * @throws IllegalStateException if the function has returned
     */
    @Override
    void accept(K key, V value);

    /** Returns the cluster of the function's object. The application's own is {@code local}. */
    String cluster();
  }
}
