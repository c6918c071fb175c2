package io.github.kubeinformer.internal.informer;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.DerivedView;
import io.github.kubeinformer.HandlerOptions;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerListener;
import io.github.kubeinformer.InformerStatus;
import io.github.kubeinformer.InformerView;
import io.github.kubeinformer.Reconciler;
import io.github.kubeinformer.ReconcilerOptions;
import io.github.kubeinformer.ResourceBindingException;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.Subscription;
import io.github.kubeinformer.internal.client.resource.InformerId;
import io.github.kubeinformer.internal.client.resource.LabelSelector;
import io.github.kubeinformer.internal.client.resource.ResourceType;
import io.github.kubeinformer.internal.informer.tracking.DependencyIndex;
import io.github.kubeinformer.internal.informer.tracking.Lens;
import io.github.kubeinformer.internal.informer.tracking.Selection;
import io.github.kubeinformer.internal.store.Decoder;
import io.github.kubeinformer.internal.store.Index;
import io.github.kubeinformer.internal.store.IndexSpec;
import io.github.kubeinformer.internal.store.StoredObject;
import io.github.kubeinformer.internal.support.Threads;
import io.github.kubeinformer.internal.watch.Cluster;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One cluster of a {@link SharedInformer}, as its users hold it. Reads go to the {@link
 * CacheReader}.
 *
 * @param <T> the bound type
 */
public class CachedInformer<T extends HasMetadata> implements Informer<T> {

  private final InformerSlice<T> slice;
  private final Cluster cluster;
  private final Threads threads;
  private final CacheReader<T> cache;
  private final InformerLifecycle lifecycle;
  private final WriteWaits waits;
  private final ObjectFeeds objectFeeds;

  CachedInformer(SharedInformer<T> informer, Class<T> type, Cluster cluster) {
    InformerId id = new InformerId(informer.name(), cluster.name());
    this.slice = new InformerSlice<>(informer, id);
    this.cluster = cluster;
    this.threads = informer.context().handlers().threads();
    this.cache =
        new CacheReader<>(
            id,
            definition(),
            new Decoder<>(id.toString(), type, cluster.binding(), threads.timer()),
            threads,
            informer.context().reads(),
            new DependencyIndex(
                id, this::kind, threads.engine(), listener -> lifecycle().subscribe(listener)),
            () -> lifecycle().startOnce());
    this.lifecycle = new InformerLifecycle(informer, id, cluster, cache);
    this.objectFeeds = new ObjectFeeds(cache, lifecycle, threads);
    this.waits = new WriteWaits(definition().filter(), cache, lifecycle, threads);
  }

  public final InformerId id() {
    return slice.id();
  }

  public final Definition definition() {
    return slice.definition();
  }

  public final SharedInformer<T> shared() {
    return slice.informer();
  }

  public InformerSlice<T> slice() {
    return slice;
  }

  public WriteWaits waits() {
    return waits;
  }

  public ObjectFeeds objectFeeds() {
    return objectFeeds;
  }

  public Cluster cluster() {
    return cluster;
  }

  public CacheReader<T> cache() {
    return cache;
  }

  /**
   * Returns the kind of the informer's objects, which is empty until the resource has been found.
   */
  public String kind() {
    ResourceType type = cache.type();
    return type == null ? "" : type.kind();
  }

  /** See {@link Problems#isUnreachable}. Does not take the control lock. */
  public boolean isUnreachable(String namespace) {
    return cache.problems().isUnreachable(namespace);
  }

  public InformerLifecycle lifecycle() {
    return lifecycle;
  }

  @Override
  public Optional<T> get(@Nullable String namespace, String name) {
    return get(new ResourceKey(namespace, name));
  }

  @Override
  public Optional<T> get(ResourceKey key) {
    return cache.get(key).map(cache.decoding());
  }

  @Override
  public Set<ResourceKey> keys() {
    return cache.snapshot(Selection.ALL, Lens.KEYS).stream()
        .map(StoredObject::key)
        .collect(Collectors.toSet());
  }

  @Override
  public List<T> list() {
    return decodeAll(cache.snapshot(Selection.ALL, Lens.OBJECTS));
  }

  @Override
  public List<T> list(String labelSelector) {
    return decodeAll(cache.indexes().select("", LabelSelector.parse(labelSelector)));
  }

  @Override
  public List<T> list(@Nullable String namespace, String labelSelector) {
    LabelSelector selector = LabelSelector.parse(labelSelector);
    String wanted = Objects.requireNonNullElse(namespace, "");
    cache.checkOpen();
    cache.checkNamespace(wanted);
    ResourceType type = cache.type();
    if (wanted.isEmpty() && type != null && type.namespaced()) {
      throw cache.outOfScope(wanted, "To read all its namespaces, call list(labelSelector).");
    }
    return decodeAll(cache.indexes().select(wanted, selector));
  }

  @Override
  public Stream<T> stream() {
    return cache.snapshot(Selection.ALL, Lens.OBJECTS).stream().mapMulti(fitting());
  }

  @Override
  public List<T> byIndex(String index, String value) {
    return decodeAll(
        cache
            .indexes()
            .<StoredObject>byIndex(
                index, value, Lens.OBJECTS, partition -> partition.store()::get));
  }

  private List<T> decodeAll(List<StoredObject> objects) {
    BiConsumer<StoredObject, Consumer<T>> fitting = fitting();
    List<T> all = new ArrayList<>(objects.size());
    objects.forEach(object -> fitting.accept(object, all::add));
    return all;
  }

  /** Returns what decodes the objects of one bulk read, and passes on those that fit. */
  private BiConsumer<StoredObject, Consumer<T>> fitting() {
    Function<StoredObject, T> decoding = cache.decoding();
    return (object, receiver) -> {
      T bound;
      try {
        bound = decoding.apply(object);
      } catch (ResourceBindingException reported) {
        return;
      }
      receiver.accept(bound);
    };
  }

  @Override
  public <V> InformerView<V> view(Function<? super T, ? extends @Nullable V> projection) {
    View<T, V> view =
        new View<>(
            cache,
            requireNonNull(projection),
            this::drop,
            lifecycle,
            shared().context().derivations());
    cache.indexes().keep(view.spec());
    build(view.spec());
    return view;
  }

  @Override
  public <K, V> DerivedView<K, V> derive(
      String name, BiConsumer<? super T, DerivedView.Sink<K, V>> function) {
    return openSlice().derive(name, function);
  }

  /** Returns what fills the index in the partitions that there are. */
  Runnable declareIndex(String index, Function<? super T, @Nullable Collection<String>> values) {
    IndexSpec<Index> spec = cache.indexes().declare(index, values);
    return () -> build(spec);
  }

  private void build(IndexSpec<?> spec) {
    lifecycle.partitions().forEach(partition -> partition.indexes().get(spec));
  }

  private void drop(IndexSpec<?> spec) {
    cache.indexes().forget(spec);
    lifecycle.partitions().forEach(partition -> partition.indexes().drop(spec));
  }

  @Override
  public InformerStatus status() {
    cache.noteUnavailable("");
    return lifecycle.status();
  }

  @Override
  public CompletionStage<Void> whenSynced() {
    cache.tracking().noteWait("whenSynced");
    return threads.handOver(lifecycle.whenReadable());
  }

  @Override
  public CompletionStage<Void> relist() {
    cache.tracking().noteWait("relist");
    return threads.handOver(lifecycle.relist());
  }

  @Override
  public CompletionStage<Void> whenSeen(HasMetadata written, Duration timeout) {
    cache.tracking().noteWait("whenSeen");
    return waits.whenSeen(written, timeout);
  }

  @Override
  public CompletionStage<Void> whenGone(HasMetadata deleted, Duration timeout) {
    cache.tracking().noteWait("whenGone");
    return waits.whenGone(deleted, timeout);
  }

  @Override
  public CompletionStage<T> whenMatches(
      T object, Predicate<? super T> condition, Duration timeout) {
    cache.checkOpen();
    return shared().context().derivations().whenMatches(this, object, condition, timeout);
  }

  @Override
  public Subscription subscribe(InformerListener<T> listener) {
    return subscribe(HandlerOptions.defaults(), listener);
  }

  @Override
  public Subscription subscribeAll(Consumer<List<T>> listener) {
    return subscribeAll(HandlerOptions.defaults(), listener);
  }

  @Override
  public Subscription subscribeAll(HandlerOptions options, Consumer<List<T>> listener) {
    requireNonNull(listener);
    return openSlice()
        .subscribeAll(options, all -> listener.accept(requireNonNull(all.get(cluster.name()))));
  }

  @Override
  public Subscription subscribe(HandlerOptions options, InformerListener<T> listener) {
    return openSlice().subscribe(options, listener);
  }

  @Override
  public Subscription reconcile(ReconcilerOptions options, Reconciler<T> reconciler) {
    return openSlice().reconcile(options, reconciler);
  }

  @Override
  public Subscription reconcile(
      ReconcilerOptions options,
      Reconciler<T> reconciler,
      String finalizer,
      Reconciler<T> cleanUp) {
    return openSlice().reconcile(options, reconciler, finalizer, cleanUp);
  }

  /** A slice knows its cluster only by name, which another cluster may have taken since. */
  private InformerSlice<T> openSlice() {
    cache.checkOpen();
    return slice;
  }

  @Override
  public boolean requestReconcile(ResourceKey key) {
    cache.checkOpen();
    return shared().context().reconcilers().request(this, key);
  }

  @Override
  public String toString() {
    return id().toString();
  }
}
