package io.github.kubeinformer;

import io.fabric8.kubernetes.api.model.HasMetadata;

/**
 * An informer from {@link Informers#open}, which its caller must close.
 *
 * @param <T> the Java type that objects are bound to
 */
public interface CloseableInformer<T extends HasMetadata> extends Informer<T>, AutoCloseable {

  /**
   * Ends this informer's own subscriptions and views. A shared watch stops when the last informer
   * that uses it is closed. Closing twice is harmless.
   */
  @Override
  void close();
}
