package io.github.kubeinformer;

import io.fabric8.kubernetes.api.model.HasMetadata;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;

/**
 * One informer in each of several clusters. Each entry of {@code informers.watch} with {@code
 * clusters} or {@code all-clusters} is a bean of this type. Thread-safe, and never contacts a
 * server.
 *
 * <p>A handler, reconciler or index method of the entry serves all its clusters. A reconciler
 * depends on these answers as on any other read.
 *
 * @param <T> the Java type that objects are bound to
 */
public interface InformerFleet<T extends HasMetadata> {
  /**
   * Returns a sorted snapshot of its clusters, those that have never been reached included.
   *
   * @throws InformerNotSyncedException until the Secrets that name clusters have been listed
   */
  Set<String> clusters();

  /**
   * Returns the informer in one cluster, whose reads throw until it has synced. It is closed when
   * the cluster is removed.
   *
   * @throws IllegalArgumentException if that is not one of its clusters
   * @throws InformerNotSyncedException instead, if it may yet turn out to be one
   */
  Informer<T> in(String cluster);

  /**
   * Completes once all of {@code clusters} have synced or, with {@code all-clusters}, each has
   * synced or failed once. Starts the watches if the application has not yet.
   */
  CompletionStage<Void> whenSynced();

  /** Does as {@link Informer#subscribe(HandlerOptions, InformerListener)}, for all its clusters. */
  Subscription subscribe(HandlerOptions options, InformerListener<T> listener);

  /**
   * Does as {@link Informer#subscribeAll(HandlerOptions, Consumer)}, with the objects by cluster. A
   * cluster that has not synced has no entry.
   */
  Subscription subscribeAll(HandlerOptions options, Consumer<Map<String, List<T>>> listener);

  /** Does as {@link Informer#reconcile(ReconcilerOptions, Reconciler)}, for all its clusters. */
  Subscription reconcile(ReconcilerOptions options, Reconciler<T> reconciler);

  /**
   * Does as {@link Informer#reconcile(ReconcilerOptions, Reconciler, String, Reconciler)}, for all
   * its clusters.
   */
  Subscription reconcile(
      ReconcilerOptions options, Reconciler<T> reconciler, String finalizer, Reconciler<T> cleanUp);
}
