package io.github.kubeinformer.internal.reconcile;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.Reconciler;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.client.resource.ResourceType;
import io.github.kubeinformer.internal.delivery.Delivery;
import io.github.kubeinformer.internal.delivery.DeliveryContext;
import io.github.kubeinformer.internal.delivery.Handler;
import io.github.kubeinformer.internal.delivery.HandlerPlan;
import io.github.kubeinformer.internal.informer.CacheReader;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.informer.InformerContext;
import io.github.kubeinformer.internal.informer.InformerSlice;
import io.github.kubeinformer.internal.informer.tracking.ReadTracking;
import io.github.kubeinformer.internal.options.ReconcilerSettings;
import io.github.kubeinformer.internal.reconcile.children.Application;
import io.github.kubeinformer.internal.reconcile.children.Siblings;
import io.github.kubeinformer.internal.reconcile.report.Conditions;
import io.github.kubeinformer.internal.reconcile.report.EventRecorder;
import io.github.kubeinformer.internal.reconcile.write.InformerLookup;
import io.github.kubeinformer.internal.reconcile.write.OpenInformers;
import io.github.kubeinformer.internal.reconcile.write.Rights;
import io.github.kubeinformer.internal.store.FieldPath;
import io.github.kubeinformer.internal.store.StoredObject;
import java.util.ArrayList;
import java.util.List;
import org.jspecify.annotations.Nullable;

/**
 * One reconciler, and what it keeps from one term to the next.
 *
 * @param <T> the bound type
 */
record ReconcilerPlan<T extends HasMetadata>(
    Application application,
    InformerSlice<T> source,
    ReconcilerSettings options,
    Reconciler<T> reconciler,
    InformerContext.@Nullable Finalizer<T> finalizer,
    ReadTracking reads,
    OpenInformers informers,
    Rights rights,
    EventRecorder events,
    @Nullable Conditions conditions)
    implements HandlerPlan.DeliveryFactory {
  ReconcilerPlan {
    if (finalizer != null) {
      rights.need(source.id(), "", "get", "patch");
    }
    if (conditions != null) {
      rights.need(source.id(), "status", "patch");
      rights.need(source.id(), "", "get");
      rights.needEvents(source.id());
    }
  }

  /** Tells whether it is an annotated method. */
  boolean isDeclared() {
    return reconciler instanceof InformerContext.Declared;
  }

  /** Returns the application's other reconcilers of the kind of one object. */
  @SuppressWarnings("ReferenceEquality") // Two plans with equal parts are two reconcilers.
  List<Siblings.Sibling> siblingsFor(ObjectId object, InformerLookup lookup) {
    ResourceType type = requireNonNull(lookup.ofOwner().cache().type());
    List<Siblings.Sibling> siblings = new ArrayList<>();
    for (CachedInformer<?> informer :
        lookup.ofKind(object.cluster(), type.apiVersion(), type.kind())) {
      for (Handler handler : informer.slice().overlappingHandlers()) {
        if (handler.plan().factory() instanceof ReconcilerPlan<?> other && other != this) {
          siblings.add(
              new Siblings.Sibling(
                  handler.name(),
                  other.isDeclared(),
                  () -> mayHave(informer.cache(), object.key()),
                  () ->
                      handler.delivery().orElse(null) instanceof ReconcileDelivery<?> delivery
                          && delivery.hasReconciled(object)));
        }
      }
    }
    return siblings;
  }

  private static boolean mayHave(CacheReader<?> cache, ResourceKey key) {
    return cache.isFilled(key) ? cache.find(key).isPresent() : cache.covers(key);
  }

  boolean isFinalizerOn(StoredObject object) {
    return finalizer != null && FieldPath.FINALIZERS.values(object).contains(finalizer.name());
  }

  @Override
  public Delivery make(DeliveryContext context) {
    return new ReconcileDelivery<>(this, context);
  }
}
