package io.github.kubeinformer;

import io.fabric8.kubernetes.api.model.HasMetadata;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeoutException;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * A local cache of some Kubernetes objects, kept current by a watch. Each entry of {@code
 * informers.watch} is a bean of this type.
 *
 * <p>All methods are thread-safe, and reads never contact the server.
 *
 * <ul>
 *   <li>Every read decodes a new copy for the caller. That costs tens of microseconds for each
 *       object; on a request path use a {@linkplain #view view}.
 *   <li>A read before the first sync throws {@link InformerNotSyncedException}. Only an optional
 *       informer whose resource is {@linkplain InformerState#ABSENT absent} reads as empty.
 *   <li>The cache may lag behind the server, but entries never expire, and no read sees a
 *       half-applied relist.
 *   <li>Bulk reads are in no particular order, and leave out objects that cannot be bound to {@code
 *       T}.
 *   <li>A returned stage is either complete already, or completes on a handler thread, where
 *       dependent actions may block. It fails if the informer is closed first.
 *   <li>After close, every method but {@link #status} throws {@link IllegalStateException}.
 * </ul>
 *
 * @param <T> the Java type that objects are bound to
 */
public interface Informer<T extends HasMetadata> {

  /**
   * Reads one object. The result is empty if the cache has no such object.
   *
   * @param namespace null or empty for a cluster-scoped object
   * @throws IllegalArgumentException if the namespace is not among the informer's fixed namespaces,
   *     or the informer watches only certain names and this is not one of them
   * @throws ResourceBindingException if the object cannot be bound to {@code T}
   */
  Optional<T> get(@Nullable String namespace, String name);

  /** Reads one object, as {@link #get(String, String)} does. */
  Optional<T> get(ResourceKey key);

  /**
   * Returns a snapshot of all keys, including those of objects that cannot be bound. Decodes
   * nothing.
   */
  Set<ResourceKey> keys();

  /** Reads all objects at once. For a large cache, {@link #stream} needs far less memory. */
  List<T> list();

  /**
   * Reads the objects that the server would select with this label selector.
   *
   * @throws IllegalArgumentException if the selector is malformed
   */
  List<T> list(String labelSelector);

  /**
   * Reads the objects of one namespace that match a label selector. Trouble in another namespace
   * does not affect this read, and so does not hold back a reconciler that makes it.
   *
   * @param namespace null or empty only for a cluster-scoped resource
   * @param labelSelector empty for all objects of the namespace
   * @throws IllegalArgumentException if the selector is malformed, or the namespace is missing or
   *     not among the informer's fixed namespaces
   * @throws InformerNotSyncedException if that namespace has not synced
   */
  List<T> list(@Nullable String namespace, String labelSelector);

  /** Returns a snapshot that is decoded one object at a time. */
  Stream<T> stream();

  /**
   * Reads the objects that have a value in an index.
   *
   * @param index {@code namespace}, {@code owner} (an owner's UID), an index from the settings, or
   *     the name of an {@link InformerIndex}
   * @throws IllegalArgumentException if there is no such index
   * @throws InformerNotSyncedException if the informer has not synced, or if the index is {@code
   *     namespace} and that namespace has not synced
   */
  List<T> byIndex(String index, String value);

  /**
   * Keeps a small value for each object, to be read at the cost of a hash lookup. If the informer
   * has synced, the view is filled when this method returns. The view is updated before any handler
   * sees a change.
   *
   * @param projection computes an object's value. It runs on the watch's thread as each change is
   *     applied, so it must be quick and thread-safe, and return an immutable value. If it returns
   *     null, the key is left out. If it throws, the view keeps the object's last value, and {@link
   *     InformerStatus#projectionFailures} reports it. It may not read an informer or a view, since
   *     nothing would run it again when that changes: such a read throws. Use {@link #derive} for
   *     that.
   */
  <V> InformerView<V> view(Function<? super T, ? extends @Nullable V> projection);

  /**
   * Keeps a map that a function computes from this informer's objects: a join, a grouping or a
   * count. Returns at once. The caller closes a view that it no longer needs.
   *
   * <p>The function is called for each object, and again when that object changes, or anything that
   * the call read from an informer or a view. It runs on every replica, on a handler thread, one
   * call at a time. It may read only derived views that were made before its own, and may not wait
   * for an informer. If it throws, the object keeps its entries and the call is retried. When the
   * object goes, its entries go.
   *
   * @param name what status, health details, meters and the log call the view
   * @param function gives any number of entries for one object
   */
  <K, V> DerivedView<K, V> derive(
      String name, BiConsumer<? super T, DerivedView.Sink<K, V>> function);

  /** Returns a snapshot of the informer's state, problems and counts. */
  InformerStatus status();

  /**
   * Completes once the cache has been filled, or an optional resource is found to be absent. Starts
   * the watch if it is not running yet, so the stage may be awaited in {@code @PostConstruct}.
   */
  CompletionStage<Void> whenSynced();

  /**
   * Completes once the cache, its indexes and its views are at least as new as a write. If the
   * written object does not match the informer's selectors, the informer checks with the server
   * that it has missed nothing, which takes a few seconds.
   *
   * <p>The stage fails with {@link TimeoutException} at the timeout. It fails at once with {@link
   * IllegalArgumentException} if the resource version is missing or not a number, or the namespace
   * is out of scope.
   *
   * @param written the server's reply to the write
   */
  CompletionStage<Void> whenSeen(HasMetadata written, Duration timeout);

  /**
   * Lists everything from the server again. Handlers get only the differences. Completes when a
   * list that began after this call is in the cache, for each namespace that is still in scope.
   *
   * <p>During an outage the stage waits. It fails with {@link IllegalStateException} if the server
   * refuses the list or no longer serves the resource, or if a namespace that matches the namespace
   * selector keeps failing.
   */
  CompletionStage<Void> relist();

  /**
   * Completes once a deleted object has left the cache, its indexes and its views. The object is
   * identified by its UID, so a later object of the same name is ignored. If the object is too new
   * to be in the cache, the stage waits until the watch has delivered both its creation and its
   * deletion.
   *
   * <p>The stage fails with {@link TimeoutException} at the timeout, for example because a
   * finalizer holds the object. It fails at once with {@link IllegalArgumentException} if the
   * object has no UID or its namespace is not among the informer's fixed namespaces.
   *
   * @param deleted the object as it was read before the deletion
   */
  CompletionStage<Void> whenGone(HasMetadata deleted, Duration timeout);

  /**
   * Completes with the first state of an object that meets a condition. It tests the given state,
   * the cached one if that is newer, and every state that arrives later, including the last state
   * of a deletion. The object is identified by its UID, and need not be cached yet. The wait holds
   * no thread, and cancelling the stage ends it.
   *
   * <p>The stage fails with:
   *
   * <ul>
   *   <li>{@link ResourceGoneException} if the object leaves the informer without having matched;
   *   <li>{@link TimeoutException} at the timeout, which says whether the cache was stale;
   *   <li>{@link IllegalArgumentException} if the object has no UID or resource version, or is
   *       outside the informer's namespaces, names or label selector;
   *   <li>{@link IllegalStateException} when the informer is closed or the application shuts down;
   *   <li>whatever the condition throws.
   * </ul>
   *
   * @param object as the server returned it
   * @param condition runs on a handler thread
   */
  CompletionStage<T> whenMatches(T object, Predicate<? super T> condition, Duration timeout);

  /** Subscribes with {@link HandlerOptions#defaults}. */
  Subscription subscribe(InformerListener<T> listener);

  /**
   * Delivers each cached object once as {@link EventType#ADDED}, and then changes. Threads,
   * ordering and retries are as described in {@link InformerHandler}.
   *
   * @throws IllegalArgumentException if the options contradict each other, or need a Lease and no
   *     Lease name is configured
   */
  Subscription subscribe(HandlerOptions options, InformerListener<T> listener);

  /** Subscribes to the whole set with {@link HandlerOptions#defaults}. */
  Subscription subscribeAll(Consumer<List<T>> listener);

  /**
   * Delivers all objects, sorted by key: once after the sync, even if there are none, and then
   * after changes. Each call decodes every object, so this is for small sets. Calls run on a
   * handler thread, one at a time.
   *
   * @throws IllegalArgumentException if the options set event types, a concurrency, {@code
   *     everyChange} or {@code sharded}
   */
  Subscription subscribeAll(HandlerOptions options, Consumer<List<T>> listener);

  /**
   * Runs a reconciler for each object, as described in {@link InformerReconciler}.
   *
   * @throws IllegalArgumentException if the reconciler needs a Lease and no Lease name is
   *     configured, or if this informer's objects cannot hold the condition in the options
   */
  Subscription reconcile(ReconcilerOptions options, Reconciler<T> reconciler);

  /**
   * Runs a reconciler with a finalizer, as described in {@link InformerFinalizer}. Closing the
   * subscription leaves the finalizer on the objects.
   *
   * @throws IllegalArgumentException as {@link #reconcile(ReconcilerOptions, Reconciler)} does, and
   *     also if the finalizer's name is malformed or used by another reconciler of this informer,
   *     or the informer is metadata-only
   */
  Subscription reconcile(
      ReconcilerOptions options, Reconciler<T> reconciler, String finalizer, Reconciler<T> cleanUp);

  /**
   * Triggers a run of this informer's reconcilers for one object, for example when something
   * outside the cluster has changed. Returns without waiting for the run.
   *
   * @return false if no reconciler on this replica is responsible for such an object
   */
  boolean requestReconcile(ResourceKey key);
}
