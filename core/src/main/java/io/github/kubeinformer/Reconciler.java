package io.github.kubeinformer;

import io.fabric8.kubernetes.api.model.HasMetadata;

/**
 * A reconciler or finalizer for {@link Informer#reconcile}, called under the contract of {@link
 * InformerReconciler}.
 *
 * @param <T> the Java type that objects are bound to
 */
@FunctionalInterface
public interface Reconciler<T extends HasMetadata> {

  /** Makes one object true, or cleans up after it. Throw to have it tried again. */
  void reconcile(T object, Reconciliation run) throws Exception;
}
