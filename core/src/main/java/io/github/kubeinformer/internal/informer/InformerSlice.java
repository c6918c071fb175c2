package io.github.kubeinformer.internal.informer;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.DerivedView;
import io.github.kubeinformer.HandlerOptions;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerFleet;
import io.github.kubeinformer.InformerListener;
import io.github.kubeinformer.Reconciler;
import io.github.kubeinformer.ReconcilerOptions;
import io.github.kubeinformer.Subscription;
import io.github.kubeinformer.internal.client.resource.InformerId;
import io.github.kubeinformer.internal.delivery.Handler;
import io.github.kubeinformer.internal.delivery.HandlerPlan;
import io.github.kubeinformer.internal.informer.tracking.ReadSource;
import io.github.kubeinformer.internal.options.OptionValues;
import io.github.kubeinformer.internal.store.Decoder;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * The objects of an informer that a handler or a reconciler is for: those of one cluster, or those
 * of a whole fleet.
 *
 * @param <T> the bound type
 */
public record InformerSlice<T extends HasMetadata>(SharedInformer<T> informer, InformerId id) {

  public Definition definition() {
    return informer.definition();
  }

  public List<CachedInformer<T>> members() {
    return informer.members().stream().filter(member -> includes(member.id().cluster())).toList();
  }

  public Optional<CachedInformer<T>> member(String cluster) {
    return includes(cluster) ? informer.member(cluster) : Optional.empty();
  }

  /** Returns the handlers that were added for just this slice. */
  public List<Handler> handlers() {
    return informer.handlers().of(id);
  }

  /** Returns the handlers that are called for some of the same objects. */
  public List<Handler> overlappingHandlers() {
    return isWholeFleet()
        ? informer.handlers().list()
        : informer.handlers().calledFor(id.cluster());
  }

  public boolean isWholeFleet() {
    return id.cluster().equals(InformerId.SEVERAL);
  }

  /** Returns what decides which objects there are: the caches, and a fleet's list of clusters. */
  public List<ReadSource> sources() {
    List<ReadSource> all = new ArrayList<>();
    members().forEach(member -> all.add(member.cache()));
    if (isWholeFleet()) {
      all.add(informer.clusterList());
    }
    return all;
  }

  public Decoder<T> decoder(String cluster) {
    return informer.decoder(cluster);
  }

  /** Starts the watches, unless they are running. */
  public void start() {
    if (isWholeFleet()) {
      informer.start();
    } else {
      members().forEach(member -> member.cache().start());
    }
  }

  public Subscription subscribe(HandlerPlan plan) {
    return informer.subscribe(id, plan);
  }

  /** See {@link Informer#derive}. */
  <K, V> DerivedView<K, V> derive(
      String name, BiConsumer<? super T, DerivedView.Sink<K, V>> function) {
    return informer.context().derivations().derive(this, name, function);
  }

  /** See {@link Informer#subscribe(HandlerOptions, InformerListener)}. */
  public Subscription subscribe(HandlerOptions options, InformerListener<T> listener) {
    return informer.subscribe(
        id,
        HandlerPlan.forEvents(
            OptionValues.of(options),
            definition().resync(),
            informer::decoder,
            requireNonNull(listener)));
  }

  /** See {@link InformerFleet#subscribeAll}. */
  public Subscription subscribeAll(
      HandlerOptions options, Consumer<Map<String, List<T>>> listener) {
    return informer.subscribe(
        id,
        HandlerPlan.forWholeSet(
            OptionValues.of(options),
            definition().resync(),
            informer::decoder,
            () -> isWholeFleet() ? informer.filledClusters() : Set.of(id.cluster()),
            requireNonNull(listener)));
  }

  /** See {@link Informer#reconcile(ReconcilerOptions, Reconciler)}. */
  public Subscription reconcile(ReconcilerOptions options, Reconciler<T> reconciler) {
    return reconcile(options, reconciler, null);
  }

  /** See {@link Informer#reconcile(ReconcilerOptions, Reconciler, String, Reconciler)}. */
  public Subscription reconcile(
      ReconcilerOptions options,
      Reconciler<T> reconciler,
      String finalizer,
      Reconciler<T> cleanUp) {
    return reconcile(
        options,
        reconciler,
        new InformerContext.Finalizer<>(finalizer.strip(), requireNonNull(cleanUp)));
  }

  @Override
  public String toString() {
    return id.toString();
  }

  private Subscription reconcile(
      ReconcilerOptions options,
      Reconciler<T> reconciler,
      InformerContext.@Nullable Finalizer<T> finalizer) {
    return informer.subscribe(
        id,
        informer
            .context()
            .reconcilers()
            .plan(this, OptionValues.of(options), requireNonNull(reconciler), finalizer));
  }

  private boolean includes(String cluster) {
    return InformerId.covers(id.cluster(), cluster);
  }
}
