package io.github.kubeinformer.internal.options;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.Reconciler;
import io.github.kubeinformer.Reconciliation;
import java.util.function.Predicate;

/**
 * A reconciler with its filter. The engine takes the two apart, so that it can ask the filter
 * before it writes anything.
 *
 * @param <T> the bound type
 */
public record Filtered<T extends HasMetadata>(Predicate<? super T> filter, Reconciler<T> reconciler)
    implements Reconciler<T> {

  @Override
  public void reconcile(T object, Reconciliation run) throws Exception {
    if (filter.test(object)) {
      reconciler.reconcile(object, run);
    }
  }
}
