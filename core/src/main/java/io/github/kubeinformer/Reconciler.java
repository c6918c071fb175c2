package io.github.kubeinformer;

import io.fabric8.kubernetes.api.model.HasMetadata;

/**
 * A reconciler or finalizer for {@link Informer#reconcile}. Threads, triggers and retries are as
 * described in {@link InformerReconciler}.
 *
 * @param <T> the Java type that objects are bound to
 */
@FunctionalInterface
public interface Reconciler<T extends HasMetadata> {

  /**
   * Reconciles one object, or cleans up after it, on a handler thread. If it throws anything but
   * {@link TerminalReconcileException}, the run is retried.
   */
  void reconcile(T object, Reconciliation run) throws Exception;
}
