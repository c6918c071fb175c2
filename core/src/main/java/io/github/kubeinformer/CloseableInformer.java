package io.github.kubeinformer;

import io.fabric8.kubernetes.api.model.HasMetadata;

/**
 * An informer from {@link Informers#open}, which its caller must close.
 *
 * @param <T> the Java type that objects are bound to
 */
public interface CloseableInformer<T extends HasMetadata> extends Informer<T>, AutoCloseable {

  /**
   * Ends this informer's subscriptions and views, and nobody else's. A watch stops when its last
   * user has closed. Closing twice is harmless.
   */
  @Override
  void close();
}
