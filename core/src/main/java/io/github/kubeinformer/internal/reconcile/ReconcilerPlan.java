package io.github.kubeinformer.internal.reconcile;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.Reconciler;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.TerminalReconcileException;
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
import io.github.kubeinformer.internal.reconcile.children.Identity;
import io.github.kubeinformer.internal.reconcile.report.Conditions;
import io.github.kubeinformer.internal.reconcile.report.EventRecorder;
import io.github.kubeinformer.internal.reconcile.report.StatusSubresources;
import io.github.kubeinformer.internal.reconcile.write.Applier;
import io.github.kubeinformer.internal.reconcile.write.InformerLookup;
import io.github.kubeinformer.internal.reconcile.write.OpenInformers;
import io.github.kubeinformer.internal.reconcile.write.Rights;
import io.github.kubeinformer.internal.store.FieldPath;
import io.github.kubeinformer.internal.store.StoredObject;
import io.github.kubeinformer.internal.support.Text;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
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
    @Nullable Predicate<? super T> filter,
    InformerContext.@Nullable Finalizer<T> finalizer,
    ReadTracking reads,
    OpenInformers informers,
    Rights rights,
    EventRecorder events,
    StatusSubresources subresources,
    @Nullable Conditions conditions)
    implements HandlerPlan.DeliveryFactory {

  /** Another reconciler of the owner's kind, on one of its informers. */
  private record Sibling(CachedInformer<?> informer, Handler handler) {
    boolean mayHave(ResourceKey key) {
      CacheReader<?> cache = informer.cache();
      return cache.isFilled(key) ? cache.find(key).isPresent() : cache.mayCover(key.namespace());
    }
  }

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

  Identity identity(Applier applier, InformerLookup lookup) {
    return new Identity(
        applier,
        application.lease().equals(application.name()) ? "" : application.lease(),
        reconciler instanceof InformerContext.Declared,
        finalizer == null ? "" : finalizer.name(),
        siblings(lookup)
            .map(sibling -> sibling.handler().name())
            .filter(name -> !name.equals(applier.name()))
            .collect(Collectors.toSet()));
  }

  /** Refuses a name under which another reconciler may have applied children of the same object. */
  void checkNameIsUnique(Applier applier, InformerLookup lookup, ResourceKey object) {
    String asked = options.handler().name();
    if (!applier.name().equals(asked)
        || siblings(lookup)
            .anyMatch(
                sibling ->
                    sibling.handler().plan().options().name().equals(asked)
                        && sibling.mayHave(object))) {
      throw new TerminalReconcileException(
          "Nothing is pruned, since more than one reconciler of this object is named "
              + Text.quoted(asked)
              + ", and each could take the other's children for its own. Give each its own name,"
              + " with @InformerReconciler(name) or ReconcilerOptions.named.");
    }
  }

  @SuppressWarnings("unchecked") // A run binds its object to the informer's own type.
  boolean accepts(HasMetadata object) {
    return filter == null || filter.test((T) object);
  }

  boolean isFinalizerOn(StoredObject object) {
    return finalizer != null && FieldPath.FINALIZERS.values(object).contains(finalizer.name());
  }

  @Override
  public Delivery make(DeliveryContext context) {
    informers.noteOpened();
    return new ReconcileDelivery<>(this, context);
  }

  @SuppressWarnings("ReferenceEquality") // Two plans with equal parts are two reconcilers.
  private Stream<Sibling> siblings(InformerLookup lookup) {
    ResourceType type = requireNonNull(lookup.ofOwner().cache().type());
    return lookup.ofKind(lookup.cluster(), type.apiVersion(), type.kind()).stream()
        .flatMap(
            informer ->
                informer.slice().overlappingHandlers().stream()
                    .filter(
                        handler ->
                            handler.plan().factory() instanceof ReconcilerPlan<?> other
                                && other != this)
                    .map(handler -> new Sibling(informer, handler)));
  }
}
