package io.github.kubeinformer.internal.informer;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.DerivedView;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerView;
import io.github.kubeinformer.Reconciler;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.ViewChange;
import io.github.kubeinformer.internal.delivery.HandlerPlan;
import io.github.kubeinformer.internal.delivery.HandlerRuntime;
import io.github.kubeinformer.internal.informer.tracking.Gap;
import io.github.kubeinformer.internal.informer.tracking.ReadTracking;
import io.github.kubeinformer.internal.options.ReconcilerSettings;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.Flow;
import java.util.function.BiConsumer;
import java.util.function.Predicate;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * What all informers of an application are given, whichever cluster each is in.
 *
 * @param gapInClusters says why the application may not know of all its clusters just now
 * @param readClusterSource throws while the source of the clusters has not synced
 */
public record InformerContext(
    HandlerRuntime handlers,
    ReadTracking reads,
    Reconciling reconcilers,
    Deriving derivations,
    Supplier<Optional<Gap>> gapInClusters,
    Runnable readClusterSource,
    InformerObserver observer) {

  /** Builds reconcilers. This interface keeps informers from depending on the reconcile package. */
  public interface Reconciling {
    <T extends HasMetadata> HandlerPlan plan(
        InformerSlice<T> slice,
        ReconcilerSettings options,
        Reconciler<T> reconciler,
        @Nullable Finalizer<T> finalizer);

    /** See {@link Informer#requestReconcile}. */
    boolean request(CachedInformer<?> informer, ResourceKey key);
  }

  /** Builds derived views, streams and waits, whose package depends on this one. */
  public interface Deriving {
    /** See {@link Informer#derive}. */
    <T extends HasMetadata, K, V> DerivedView<K, V> derive(
        InformerSlice<T> slice,
        String name,
        BiConsumer<? super T, DerivedView.Sink<K, V>> function);

    /** See {@link InformerView#changes}. */
    <K, V> Flow.Publisher<ViewChange<K, V>> changes(ViewContent<K, V> view);

    /** See {@link Informer#whenMatches}. */
    <T extends HasMetadata> CompletionStage<T> whenMatches(
        CachedInformer<T> informer, T object, Predicate<? super T> condition, Duration timeout);
  }

  /**
   * A reconciler that an annotated method declares. All such reconcilers are known before the first
   * run.
   *
   * @param <T> the bound type
   */
  public interface Declared<T extends HasMetadata> extends Reconciler<T> {}

  /** A finalizer's name, and the clean-up that must succeed before the finalizer is removed. */
  public record Finalizer<T extends HasMetadata>(String name, Reconciler<T> cleanUp) {}
}
