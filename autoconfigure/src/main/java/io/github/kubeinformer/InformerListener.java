package io.github.kubeinformer;

import io.fabric8.kubernetes.api.model.HasMetadata;

/**
 * A handler for {@link Informer#subscribe}, called under the contract of {@link InformerHandler}.
 *
 * @param <T> the Java type that objects are bound to
 */
@FunctionalInterface
public interface InformerListener<T extends HasMetadata> {

  /** Deals with one event. Throw to have it tried again. */
  void onEvent(InformerEvent<T> event) throws Exception;
}
