package io.github.kubeinformer;

import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/**
 * One informer in each of several clusters. Each entry of {@code informers.watch} with {@code
 * clusters} or {@code all-clusters} is a bean of this type. All methods are thread-safe, and none
 * waits for a server.
 *
 * <p>One handler, reconciler or index method serves all the fleet's clusters. A reconciler that
 * calls {@link #clusters} runs again when a cluster is added or removed.
 *
 * @param <T> the Java type that objects are bound to
 */
public interface InformerFleet<T extends HasMetadata> {
  /**
   * Returns a sorted snapshot of the names of the fleet's clusters, including clusters that have
   * never been reached.
   *
   * @throws InformerNotSyncedException until the cluster Secrets have been listed
   */
  Set<String> clusters();

  /**
   * Returns the informer for one cluster. That informer's reads throw until it has synced, and it
   * is closed when the cluster is removed.
   *
   * @throws IllegalArgumentException if the cluster is not in this fleet
   * @throws InformerNotSyncedException if the name is unknown and the cluster Secrets have not been
   *     listed yet
   */
  Informer<T> in(String cluster);

  /**
   * Completes once every cluster in the setting {@code clusters} has synced or, with {@code
   * all-clusters}, once each cluster has synced or failed once. Starts the watches if they are not
   * running yet. The stage is either complete already, or completes on a handler thread.
   */
  CompletionStage<Void> whenSynced();

  /**
   * Like {@link Informer#derive}, with one map for the objects of all the fleet's clusters. {@link
   * DerivedView.Sink#cluster} names each object's cluster.
   */
  <K, V> DerivedView<K, V> derive(
      String name, BiConsumer<? super T, DerivedView.Sink<K, V>> function);

  /** Subscribes with {@link HandlerOptions#defaults}. */
  Subscription subscribe(InformerListener<T> listener);

  /**
   * Like {@link Informer#subscribe(HandlerOptions, InformerListener)}, for all the fleet's
   * clusters. {@link InformerEvent#cluster} names each event's cluster.
   */
  Subscription subscribe(HandlerOptions options, InformerListener<T> listener);

  /** Subscribes to the whole set with {@link HandlerOptions#defaults}. */
  Subscription subscribeAll(Consumer<Map<String, List<T>>> listener);

  /**
   * Like {@link Informer#subscribeAll(HandlerOptions, Consumer)}, with the objects grouped by
   * cluster name. A cluster that has not synced has no entry.
   */
  Subscription subscribeAll(HandlerOptions options, Consumer<Map<String, List<T>>> listener);

  /**
   * Like {@link Informer#reconcile(ReconcilerOptions, Reconciler)}, for all the fleet's clusters.
   * The concurrency applies to each cluster separately.
   */
  Subscription reconcile(ReconcilerOptions options, Reconciler<T> reconciler);

  /**
   * Like {@link Informer#reconcile(ReconcilerOptions, Reconciler, String, Reconciler)}, for all the
   * fleet's clusters. Removing a cluster runs no finalizer.
   */
  Subscription reconcile(
      ReconcilerOptions options, Reconciler<T> reconciler, String finalizer, Reconciler<T> cleanUp);
}
