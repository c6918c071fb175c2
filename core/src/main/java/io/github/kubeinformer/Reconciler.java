package io.github.kubeinformer;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.internal.options.Filtered;
import java.util.function.Predicate;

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

  /**
   * Returns a reconciler for only those objects that pass a filter, as with {@link InformerFilter}.
   * Pass the result itself to {@link Informer#reconcile}, with no wrapper around it.
   */
  static <T extends HasMetadata> Reconciler<T> filtered(
      Predicate<? super T> filter, Reconciler<T> reconciler) {
    requireNonNull(filter);
    return reconciler instanceof Filtered<T> inner
        ? new Filtered<>(
            object -> filter.test(object) && inner.filter().test(object), inner.reconciler())
        : new Filtered<>(filter, requireNonNull(reconciler));
  }
}
