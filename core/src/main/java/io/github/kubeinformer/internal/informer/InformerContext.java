package io.github.kubeinformer.internal.informer;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.Reconciler;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.delivery.HandlerPlan;
import io.github.kubeinformer.internal.delivery.HandlerRuntime;
import io.github.kubeinformer.internal.informer.tracking.Gap;
import io.github.kubeinformer.internal.informer.tracking.ReadTracking;
import io.github.kubeinformer.internal.options.ReconcilerSettings;
import java.util.Optional;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What all informers of an application are given, whichever cluster each is in.
 *
 * @param gapInClusters says why the application may not know of all its clusters just now
 */
public record InformerContext(
    HandlerRuntime handlers,
    ReadTracking reads,
    Reconciling reconcilers,
    Supplier<Optional<Gap>> gapInClusters,
    InformerObserver observer) {

  /** Builds reconcilers on informers, which know nothing of them. */
  public interface Reconciling {
    <T extends HasMetadata> HandlerPlan plan(
        InformerSlice<T> source,
        ReconcilerSettings options,
        Reconciler<T> reconciler,
        @Nullable Finalizer<T> finalizer);

    /** See {@link Informer#requestReconcile}. */
    boolean request(CachedInformer<?> informer, ResourceKey key);
  }

  /**
   * A reconciler that an annotated method declares. All of these are known before any runs, so a
   * name that none of them has belongs to a method that was renamed or removed.
   *
   * @param <T> the bound type
   */
  public interface Declared<T extends HasMetadata> extends Reconciler<T> {}

  /** A finalizer's name, and what must succeed before it is removed. */
  public record Finalizer<T extends HasMetadata>(String name, Reconciler<T> cleanUp) {}
}
