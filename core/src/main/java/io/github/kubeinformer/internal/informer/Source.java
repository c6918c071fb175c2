package io.github.kubeinformer.internal.informer;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.HandlerOptions;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerListener;
import io.github.kubeinformer.Reconciler;
import io.github.kubeinformer.ReconcilerOptions;
import io.github.kubeinformer.Subscription;
import io.github.kubeinformer.internal.client.resource.InformerId;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.delivery.HandlerPlan;
import io.github.kubeinformer.internal.delivery.Handlers;
import io.github.kubeinformer.internal.delivery.queue.WorkQueue;
import io.github.kubeinformer.internal.options.OptionValues;
import io.github.kubeinformer.internal.store.Decoder;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * What has a name in the settings, and handlers: one informer, or a fleet of them. Thread-safe.
 *
 * @param <T> the bound type
 */
public abstract class Source<T extends HasMetadata> {
  private final InformerId id;
  private final Definition definition;
  private final InformerContext context;
  private final Handlers handlers;

  Source(InformerId id, Definition definition, InformerContext context) {
    this.id = id;
    this.definition = definition;
    this.context = context;
    this.handlers =
        new Handlers(
            id,
            context.handlers(),
            this::isBehind,
            () -> context.observer().handlersChanged(id.name()));
  }

  /** Returns its informers, one for each cluster. Takes no lock, as the next five do not. */
  public abstract List<CachedInformer<T>> members();

  public abstract Optional<CachedInformer<T>> member(String cluster);

  /** Returns itself and any others among its members, each of which may have handlers. */
  public final Stream<Source<?>> withMembers() {
    return Stream.<Source<?>>concat(Stream.of(this), members().stream()).distinct();
  }

  /** Returns itself and any fleet that it is a member of, whose handlers also get its objects. */
  public final Stream<Source<?>> withFleet() {
    return Stream.concat(Stream.of(this), Stream.ofNullable(context.fleet()));
  }

  /** Also for a cluster that has gone, whose deletions are still to be delivered. */
  abstract Decoder<T> decoder(String cluster);

  /** Returns the clusters that a whole set has. */
  abstract Set<String> filledClusters();

  /**
   * Tells whether the cache of an object, or with null of the whole set, has not caught up since
   * this replica took over. Takes no lock.
   */
  abstract boolean isBehind(@Nullable ObjectId object);

  /** Adds an index whose values come from the user's code, which may return null for none. */
  public abstract void addIndex(
      String index, Function<? super T, @Nullable Collection<String>> values);

  /** Has the supplier called, on the reader's thread, before an index is declared unknown. */
  public abstract void whenIndexIsUnknown(Consumer<String> supplier);

  /** Tells whether this keeps the application out of service. */
  public abstract boolean holdsReadiness();

  public abstract CompletionStage<Void> whenSynced();

  /** Starts, if it has not yet, and notices whether watches are paused. */
  public abstract void start();

  /**
   * Returns the queues of the handlers that this has ended. Spring would take a method named close
   * for the bean's own.
   */
  public abstract List<WorkQueue<?>> end();

  public final InformerId id() {
    return id;
  }

  public final String name() {
    return id.name();
  }

  public final Definition definition() {
    return definition;
  }

  public final Handlers handlers() {
    return handlers;
  }

  final InformerContext context() {
    return context;
  }

  /** See {@link Informer#subscribe(HandlerOptions, InformerListener)}. */
  public final Subscription subscribe(HandlerOptions options, InformerListener<T> listener) {
    return add(
        HandlerPlan.forEvents(
            OptionValues.of(options),
            definition.resync(),
            this::decoder,
            requireNonNull(listener)));
  }

  /** Delivers the whole set, by cluster. */
  public final Subscription subscribeByCluster(
      HandlerOptions options, Consumer<Map<String, List<T>>> listener) {
    return add(
        HandlerPlan.forWholeSet(
            OptionValues.of(options),
            definition.resync(),
            this::decoder,
            this::filledClusters,
            listener));
  }

  /** See {@link Informer#reconcile(ReconcilerOptions, Reconciler)}. */
  public final Subscription reconcile(ReconcilerOptions options, Reconciler<T> reconciler) {
    return add(
        context
            .reconcilers()
            .plan(this, OptionValues.of(options), requireNonNull(reconciler), null));
  }

  /** See {@link Informer#reconcile(ReconcilerOptions, Reconciler, String, Reconciler)}. */
  public final Subscription reconcile(
      ReconcilerOptions options,
      Reconciler<T> reconciler,
      String finalizer,
      Reconciler<T> cleanUp) {
    return add(
        context
            .reconcilers()
            .plan(
                this,
                OptionValues.of(options),
                requireNonNull(reconciler),
                new InformerContext.Finalizer<>(finalizer.strip(), requireNonNull(cleanUp))));
  }

  private Subscription add(HandlerPlan plan) {
    return handlers.add(plan).orElseThrow(() -> new IllegalStateException(id + " is closed."));
  }

  @Override
  public final String toString() {
    return id.toString();
  }
}
