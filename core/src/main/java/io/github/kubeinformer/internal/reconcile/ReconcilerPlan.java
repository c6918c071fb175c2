package io.github.kubeinformer.internal.reconcile;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.Reconciler;
import io.github.kubeinformer.internal.delivery.Delivery;
import io.github.kubeinformer.internal.delivery.DeliveryContext;
import io.github.kubeinformer.internal.delivery.HandlerPlan;
import io.github.kubeinformer.internal.informer.InformerContext;
import io.github.kubeinformer.internal.informer.Source;
import io.github.kubeinformer.internal.informer.tracking.ReadTracking;
import io.github.kubeinformer.internal.options.ReconcilerSettings;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/**
 * One reconciler, and what it keeps from one term to the next.
 *
 * @param <T> the bound type
 */
record ReconcilerPlan<T extends HasMetadata>(
    Application application,
    Source<T> source,
    ReconcilerSettings options,
    Reconciler<T> reconciler,
    InformerContext.@Nullable Finalizer<T> finalizer,
    ReadTracking reads,
    AllInformers informers,
    Rights rights)
    implements HandlerPlan.DeliveryFactory {
  ReconcilerPlan {
    if (finalizer != null) {
      rights.need(source, "", "get", "patch");
    }
  }

  /** Returns nothing once the cluster is removed. */
  Optional<Venue<T>> in(String cluster, Applier applier) {
    return source
        .member(cluster)
        .map(informer -> new Venue<>(informer, informers.in(cluster), informers, rights, applier));
  }

  /** Tells whether it is an annotated method. */
  boolean isDeclared() {
    return reconciler instanceof InformerContext.Declared;
  }

  @Override
  public Delivery make(DeliveryContext context) {
    return new ReconcileDelivery<>(this, context);
  }
}
