package io.github.kubeinformer.internal.informer;

import java.util.List;
import java.util.concurrent.CompletionStage;
import org.jspecify.annotations.Nullable;

/**
 * A plain or derived view, as its stream sees it. No read here is tracked. Thread-safe.
 *
 * @param <K> the key
 * @param <V> the value
 */
public interface ViewContent<K, V> {

  /** A key's value, and how many objects give the key. */
  record Held<V>(V value, int count) {}

  /** Is called after the fact, perhaps under a lock, so it only hands work over. */
  interface Follower<K> {
    /** What the key holds may have changed. */
    void changed(K key);

    void closed();
  }

  /** Completes, perhaps under a lock, when the view is filled. Starts the view if need be. */
  CompletionStage<?> whenReadable();

  /** Tells the follower of changes until the returned action is run. Call with no lock held. */
  Runnable follow(Follower<K> follower);

  List<K> presentKeys();

  @Nullable Held<V> peek(K key);

  boolean isClosed();
}
