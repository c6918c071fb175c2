package io.github.kubeinformer;

import io.fabric8.kubernetes.api.model.HasMetadata;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeoutException;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A local copy of some Kubernetes objects, kept current by a watch. Each entry of {@code
 * informers.watch} is a bean of this type.
 *
 * <p>All methods are thread-safe, and reads never contact the server.
 *
 * <ul>
 *   <li>Every read decodes, and gives the caller an object of its own. That costs tens of
 *       microseconds an object; on a request path use a {@linkplain #view view}.
 *   <li>A read before the first sync throws {@link InformerNotSyncedException}. Only an optional
 *       informer whose resource is {@linkplain InformerState#ABSENT absent} reads as empty.
 *   <li>The cache may lag, but entries never expire, and no read sees half of a relist.
 *   <li>Bulk reads are in no particular order, and leave out objects that do not fit {@code T}.
 *   <li>Stages never complete on a network thread, and fail when the informer is closed.
 *   <li>After close, every method but {@link #status} throws {@link IllegalStateException}.
 * </ul>
 *
 * @param <T> the Java type that objects are bound to
 */
public interface Informer<T extends HasMetadata> {

  /**
   * Reads one object.
   *
   * @param namespace null or empty for a cluster-scoped object
   * @throws IllegalArgumentException if the namespace is outside a fixed scope, or the informer
   *     watches by name and this is not one of them
   * @throws ResourceBindingException if the object does not fit {@code T}
   */
  Optional<T> get(@Nullable String namespace, String name);

  /** Reads one object, as {@link #get(String, String)} does. */
  Optional<T> get(ResourceKey key);

  /** Returns a snapshot of all keys, those of objects that do not fit included. Decodes nothing. */
  Set<ResourceKey> keys();

  /** Reads all objects at once. For a large cache, {@link #stream} needs far less memory. */
  List<T> list();

  /**
   * Reads the objects that the server would select with this label selector.
   *
   * @throws IllegalArgumentException if the selector is malformed
   */
  List<T> list(String labelSelector);

  /** Returns a snapshot that is decoded one object at a time. */
  Stream<T> stream();

  /**
   * Reads the objects that have a value in an index: {@code namespace}, {@code owner} (an owner's
   * UID), one from the settings, or an {@link InformerIndex} method.
   *
   * @throws IllegalArgumentException if there is no such index
   * @throws InformerNotSyncedException also if the index is {@code namespace}, and that namespace
   *     has not synced
   */
  List<T> byIndex(String index, String value);

  /**
   * Keeps a small value for each object, to be read at the cost of a hash lookup. The view is
   * filled on return if the informer has synced, and is updated before any handler sees a change.
   *
   * @param projection runs as each change is applied, so it must be quick, thread-safe and give an
   *     immutable value. If it returns null or throws, the key is left out; a throw is reported in
   *     {@link InformerStatus#projectionFailures}.
   */
  <V> InformerView<V> view(Function<? super T, ? extends @Nullable V> projection);

  /** Returns a snapshot of the informer's condition. */
  InformerStatus status();

  /**
   * Completes once the cache has been filled, or an optional resource is found absent. Starts the
   * watch if the application has not yet, so it may be awaited in {@code @PostConstruct}.
   */
  CompletionStage<Void> whenSynced();

  /**
   * Completes once the cache, its indexes and its views are at least as new as a write. For a write
   * that the informer does not select, the server is asked for proof, which takes a few seconds.
   *
   * <p>The stage fails with {@link TimeoutException} at the timeout, and at once with {@link
   * IllegalArgumentException} if the version is missing or not a number, or the namespace is out of
   * scope.
   *
   * @param written the server's reply to the write
   */
  CompletionStage<Void> whenSeen(HasMetadata written, Duration timeout);

  /**
   * Asks the server for everything again. Handlers get only the differences. Completes when a list
   * that began after this call is in the cache, for each namespace that is still in scope.
   *
   * <p>It waits out an outage, but fails with {@link IllegalStateException} if the server refuses
   * the list or no longer serves the resource, or if a namespace that a selector picked keeps
   * failing.
   */
  CompletionStage<Void> relist();

  /**
   * Completes once the cache, its indexes and its views no longer have an object that was deleted.
   * A later object of the same name does not count. If the object is too new to be in the cache,
   * the stage waits until it has come and gone.
   *
   * <p>The stage fails with {@link TimeoutException} at the timeout, as while a finalizer holds the
   * object, and at once with {@link IllegalArgumentException} if the object has no UID or its
   * namespace is outside a fixed scope.
   */
  CompletionStage<Void> whenGone(HasMetadata deleted, Duration timeout);

  /** Subscribes with {@link HandlerOptions#defaults}. */
  Subscription subscribe(InformerListener<T> listener);

  /**
   * Delivers each cached object once as {@link EventType#ADDED}, and then changes, under the
   * contract of {@link InformerHandler}.
   *
   * @throws IllegalArgumentException if the options contradict each other
   */
  Subscription subscribe(HandlerOptions options, InformerListener<T> listener);

  /** Subscribes to the whole set with {@link HandlerOptions#defaults}. */
  Subscription subscribeAll(Consumer<List<T>> listener);

  /**
   * Delivers the whole set, sorted by key: once after the sync, even if it is empty, and then after
   * changes. Each call decodes every object, so this is for small sets.
   *
   * @throws IllegalArgumentException if the options name event types or a concurrency
   */
  Subscription subscribeAll(HandlerOptions options, Consumer<List<T>> listener);

  /**
   * Runs a reconciler for each object, under the contract of {@link InformerReconciler}.
   *
   * @throws IllegalArgumentException if it needs a Lease, which has no name
   */
  Subscription reconcile(ReconcilerOptions options, Reconciler<T> reconciler);

  /**
   * Runs a reconciler with a finalizer, under the contract of {@link InformerFinalizer}. Closing
   * the subscription leaves the finalizer on the objects.
   *
   * @throws IllegalArgumentException also if the finalizer's name is malformed or another
   *     reconciler's, or the informer keeps only metadata
   */
  Subscription reconcile(
      ReconcilerOptions options, Reconciler<T> reconciler, String finalizer, Reconciler<T> cleanUp);

  /**
   * Asks this informer's reconcilers for a run, as when something outside the cluster has changed.
   *
   * @return false if no reconciler on this replica has the object
   */
  boolean requestReconcile(ResourceKey key);
}
