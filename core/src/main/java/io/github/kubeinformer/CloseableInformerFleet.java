package io.github.kubeinformer;

import io.fabric8.kubernetes.api.model.HasMetadata;

/**
 * A fleet from {@link Informers#openFleet}, which its caller must close.
 *
 * @param <T> the Java type that objects are bound to
 */
public interface CloseableInformerFleet<T extends HasMetadata>
    extends InformerFleet<T>, AutoCloseable {

  /**
   * Closes the fleet's informer in every cluster, and ends the fleet's subscriptions. Once this has
   * returned, no new handler call starts. Closing twice is harmless.
   */
  @Override
  void close();
}
