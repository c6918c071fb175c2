package io.github.kubeinformer.internal.informer;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.HandlerOptions;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerListener;
import io.github.kubeinformer.InformerStatus;
import io.github.kubeinformer.InformerView;
import io.github.kubeinformer.ResourceBindingException;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.Subscription;
import io.github.kubeinformer.internal.client.resource.InformerId;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.client.resource.ResourceType;
import io.github.kubeinformer.internal.delivery.Handlers;
import io.github.kubeinformer.internal.delivery.queue.WorkQueue;
import io.github.kubeinformer.internal.informer.tracking.DependencyIndex;
import io.github.kubeinformer.internal.informer.tracking.Lens;
import io.github.kubeinformer.internal.informer.tracking.Selection;
import io.github.kubeinformer.internal.store.Decoder;
import io.github.kubeinformer.internal.store.Index;
import io.github.kubeinformer.internal.store.IndexSpec;
import io.github.kubeinformer.internal.store.ObjectFaults;
import io.github.kubeinformer.internal.store.StoredObject;
import io.github.kubeinformer.internal.support.Text;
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
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An informer as its users hold it. Reads go to its {@link Cache}, and everything else to its
 * {@link InformerLifecycle} and {@link Handlers}.
 *
 * @param <T> the bound type
 */
public class CachedInformer<T extends HasMetadata> extends Source<T> implements Informer<T> {
  private final Cluster cluster;
  private final Threads threads;
  private final StoredReads<T> stored;
  private final Cache<T> cache;

  private final InformerLifecycle lifecycle;

  public CachedInformer(
      String name, Definition definition, Class<T> type, Cluster cluster, InformerContext context) {
    super(new InformerId(name, cluster.name()), definition, context);
    this.cluster = cluster;
    this.threads = context.handlers().threads();
    this.cache =
        new Cache<>(
            id(),
            definition,
            new Decoder<>(id().toString(), type, cluster.mapper(), threads.timer()),
            threads.timer(),
            context.reads(),
            new DependencyIndex(id(), this::kind, threads.engine(), handlers()::tap));
    this.lifecycle =
        new InformerLifecycle(
            id(), definition, cluster, cache, handlers(), threads, context.observer());
    this.stored = new StoredReads<>(cache, lifecycle, threads.timer());
  }

  public Cluster cluster() {
    return cluster;
  }

  public StoredReads<T> stored() {
    return stored;
  }

  /** Returns its objects' kind, which is empty until the resource has been found. */
  public String kind() {
    ResourceType type = lifecycle.type();
    return type == null ? "" : type.kind();
  }

  /** See {@link Problems#isUnreachable}. Takes none of the informer's locks. */
  public boolean isUnreachable(String namespace) {
    return cache.problems().isUnreachable(namespace);
  }

  public boolean isClosed() {
    return cache.isClosed();
  }

  public InformerLifecycle lifecycle() {
    return lifecycle;
  }

  @Override
  public List<CachedInformer<T>> members() {
    return List.of(this);
  }

  @Override
  public Optional<CachedInformer<T>> member(String name) {
    return name.equals(cluster.name()) ? Optional.of(this) : Optional.empty();
  }

  @Override
  Decoder<T> decoder(String own) {
    return cache.decoder();
  }

  @Override
  boolean isBehind(@Nullable ObjectId object) {
    Visibility seen = cache.visibility();
    if (object == null || seen.behind().isEmpty()) {
      return seen.isBehindAsAWhole();
    }
    Partition partition = seen.inScopeFor(object.key());
    return partition != null && seen.behind().contains(partition);
  }

  @Override
  Set<String> filledClusters() {
    return Set.of(cluster.name());
  }

  @Override
  public void start() {
    lifecycle.start();
  }

  @Override
  public List<WorkQueue<?>> end() {
    return lifecycle.close();
  }

  @Override
  public Optional<T> get(@Nullable String namespace, String name) {
    return get(new ResourceKey(namespace, name));
  }

  @Override
  public Optional<T> get(ResourceKey key) {
    return stored.get(key).map(cache.decoding());
  }

  @Override
  public Set<ResourceKey> keys() {
    return cache.snapshot(Selection.ALL, Lens.KEYS).stream()
        .map(StoredObject::key)
        .collect(Collectors.toSet());
  }

  @Override
  public List<T> list() {
    return decodeAll(cache.snapshot(Selection.ALL, Lens.OBJECTS).stream());
  }

  @Override
  public List<T> list(String labelSelector) {
    return decodeAll(stored.select(labelSelector));
  }

  @Override
  public Stream<T> stream() {
    return decode(cache.snapshot(Selection.ALL, Lens.OBJECTS).stream());
  }

  @Override
  public List<T> byIndex(String index, String value) {
    return decodeAll(stored.byIndex(index, value).stream());
  }

  private Stream<T> decode(Stream<StoredObject> objects) {
    Function<StoredObject, T> decoding = cache.decoding();
    return objects.mapMulti(
        (object, fitting) -> {
          T bound;
          try {
            bound = decoding.apply(object);
          } catch (ResourceBindingException reported) {
            return;
          }
          fitting.accept(bound);
        });
  }

  private List<T> decodeAll(Stream<StoredObject> objects) {
    return decode(objects).collect(Collectors.toCollection(ArrayList::new));
  }

  @Override
  public <V> InformerView<V> view(Function<? super T, ? extends @Nullable V> projection) {
    View<T, V> view = new View<>(cache, requireNonNull(projection), this::drop);
    cache.keep(view.derivation());
    build(view.derivation());
    return view;
  }

  @Override
  public void addIndex(String index, Function<? super T, @Nullable Collection<String>> values) {
    build(declareIndex(index, values));
  }

  /** Adds an index for the partitions that come from now on. Takes no lock. */
  IndexSpec<Index> declareIndex(
      String index, Function<? super T, @Nullable Collection<String>> values) {
    String what = "index " + Text.quoted(index);
    Function<T, Collection<String>> copied =
        bound ->
            Stream.ofNullable(values.apply(bound))
                .flatMap(Collection::stream)
                .filter(Objects::nonNull)
                .toList();
    ObjectFaults faults = new ObjectFaults();
    Function<StoredObject, Collection<String>> function =
        object ->
            cache
                .decoder()
                .tryDecode(object)
                .flatMap(bound -> cache.guarded(what, faults, object, () -> copied.apply(bound)))
                .orElse(List.of());
    IndexSpec<Index> derivation = cache.indexes().add(index, function, true);
    cache.gaps().register(function, faults);
    cache.keep(derivation);
    return derivation;
  }

  @Override
  public void whenIndexIsUnknown(Consumer<String> supplier) {
    cache.indexes().whenUnknown(supplier);
  }

  private void build(IndexSpec<?> derivation) {
    lifecycle.partitions().forEach(partition -> partition.pieces().get(derivation));
  }

  private void drop(IndexSpec<?> derivation) {
    cache.forget(derivation);
    lifecycle.partitions().forEach(partition -> partition.pieces().drop(derivation));
  }

  @Override
  public InformerStatus status() {
    cache.noteUnavailable("");
    return lifecycle.status();
  }

  @Override
  public boolean holdsReadiness() {
    return lifecycle.holdsReadiness();
  }

  @Override
  public CompletionStage<Void> whenSynced() {
    return threads.handOver(lifecycle.whenReadable());
  }

  @Override
  public CompletionStage<Void> relist() {
    return threads.handOver(lifecycle.relist());
  }

  @Override
  public CompletionStage<Void> whenSeen(HasMetadata written, Duration timeout) {
    return waits().whenSeen(written, timeout);
  }

  @Override
  public CompletionStage<Void> whenGone(HasMetadata deleted, Duration timeout) {
    return waits().whenGone(deleted, timeout);
  }

  private WriteWaits waits() {
    return new WriteWaits(definition().filter(), cache, lifecycle, stored, threads);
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
    return subscribeByCluster(
        options, all -> listener.accept(requireNonNull(all.get(cluster.name()))));
  }

  @Override
  public boolean requestReconcile(ResourceKey key) {
    cache.checkOpen();
    return context().reconcilers().request(this, key);
  }
}
