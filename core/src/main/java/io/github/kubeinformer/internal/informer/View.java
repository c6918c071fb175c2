package io.github.kubeinformer.internal.informer;

import static java.util.Objects.requireNonNull;

import io.github.kubeinformer.InformerView;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.ViewChange;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.informer.tracking.DependencyIndex;
import io.github.kubeinformer.internal.informer.tracking.Lens;
import io.github.kubeinformer.internal.informer.tracking.Read;
import io.github.kubeinformer.internal.informer.tracking.Selection;
import io.github.kubeinformer.internal.store.Computed;
import io.github.kubeinformer.internal.store.IndexSpec;
import io.github.kubeinformer.internal.store.ObjectFaults;
import io.github.kubeinformer.internal.store.Projection;
import io.github.kubeinformer.internal.store.SharedBinding;
import io.github.kubeinformer.internal.store.StoredObject;
import io.github.kubeinformer.internal.support.Stages;
import java.util.ArrayList;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArraySet;
import java.util.concurrent.Flow;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * An informer's view, which has a projection in each partition.
 *
 * @param <T> the bound type
 * @param <V> the projected value
 */
final class View<T, V> extends LiveMap<ResourceKey, V> implements InformerView<V> {

  /**
   * Most informers have one partition, whose map a lookup can go to directly while the visibility
   * lasts.
   */
  private record Shortcut<V>(Visibility visibility, Projection<V> only) {}

  private final IndexSpec<Projection<V>> spec;
  private final Lens values;
  private final Lens keys;
  private final CacheReader<T> cache;
  private final Consumer<IndexSpec<?>> dropper;
  private final InformerLifecycle lifecycle;
  private final Flow.Publisher<ViewChange<ResourceKey, V>> stream;
  private final Set<ViewContent.Follower<?>> followers = new CopyOnWriteArraySet<>();
  private volatile @Nullable Shortcut<V> shortcut;

  View(
      CacheReader<T> cache,
      Function<? super T, ? extends @Nullable V> projection,
      Consumer<IndexSpec<?>> dropper,
      InformerLifecycle lifecycle,
      InformerContext.Deriving streams) {
    this.lifecycle = lifecycle;
    this.cache = cache;
    this.dropper = dropper;
    ObjectFaults faults = new ObjectFaults();
    BiFunction<StoredObject, SharedBinding, Computed<V>> guarded =
        cache
            .indexes()
            .guarded(
                "a view's projection",
                "the view keeps the last value, if it has one",
                faults,
                projection);
    Function<StoredObject, Computed<?>> valueOf =
        object -> guarded.apply(object, SharedBinding.NONE);
    this.spec = new IndexSpec<>(() -> new Projection<>(guarded), true);
    this.values = new Lens(valueOf, false);
    this.keys = new Lens(valueOf, true);
    cache.gaps().register(valueOf, faults);
    this.stream = streams.changes(new Content());
  }

  IndexSpec<?> spec() {
    return spec;
  }

  @Override
  public @Nullable V get(@Nullable Object key) {
    return lookUp(key, values);
  }

  private @Nullable V lookUp(@Nullable Object key, Lens lens) {
    checkOpen();
    if (!(key instanceof ResourceKey wanted)) {
      return null;
    }
    cache.note(wanted, lens);
    Shortcut<V> direct = shortcut;
    Visibility visibility = cache.visibilityForReader();
    @SuppressWarnings("ReferenceEquality")
    boolean valid = direct != null && direct.visibility() == visibility;
    V value = direct != null && valid ? direct.only().values().get(wanted) : null;
    if (value != null) {
      return value;
    }
    Partition partition = cache.partitionFor(wanted);
    if (partition == null) {
      return null;
    }
    Projection<V> projected = partition.indexes().get(spec);
    if (!valid
        && visibility.visible().size() == 1
        && visibility.visible().containsValue(partition)) {
      shortcut = new Shortcut<>(visibility, projected);
    }
    return projected.values().get(wanted);
  }

  @Override
  public @Nullable V get(@Nullable String namespace, String name) {
    return get(new ResourceKey(namespace, name));
  }

  @Override
  public boolean containsKey(@Nullable Object key) {
    return lookUp(key, keys) != null;
  }

  @Override
  protected boolean couldHave(@Nullable Object key) {
    return key instanceof ResourceKey wanted && cache.isInFixedScope(wanted);
  }

  @Override
  public int size() {
    checkOpen();
    cache.note(Selection.ALL, keys);
    return cache.readable().visible().values().stream()
        .mapToInt(partition -> partition.indexes().get(spec).values().size())
        .sum();
  }

  @Override
  public List<V> byIndex(String index, String value) {
    checkOpen();
    return cache
        .indexes()
        .<V>byIndex(
            index,
            value,
            values,
            partition -> {
              Projection<V> projected = partition.indexes().get(spec);
              return key -> projected.values().get(key);
            });
  }

  @Override
  public Flow.Publisher<ViewChange<ResourceKey, V>> changes() {
    return stream;
  }

  @Override
  public void close() {
    spec.close();
    shortcut = null;
    cache.gaps().forget(requireNonNull(values.view()));
    dropper.accept(spec);
    followers.forEach(ViewContent.Follower::closed);
  }

  /** Leaves out the values, which come from the objects' content. */
  @Override
  public String toString() {
    return "InformerView@" + Integer.toHexString(System.identityHashCode(this));
  }

  @Override
  protected <R> List<R> snapshot(boolean keysOnly, BiFunction<ResourceKey, V, R> item) {
    checkOpen();
    cache.note(Selection.ALL, keysOnly ? keys : values);
    ArrayList<R> all = new ArrayList<>();
    for (Partition partition : cache.readable().visible().values()) {
      Projection<V> projected = partition.indexes().get(spec);
      partition
          .store()
          .consistently(
              () -> {
                all.ensureCapacity(all.size() + projected.values().size());
                projected.values().forEach((key, value) -> all.add(item.apply(key, value)));
                return all;
              });
    }
    return all;
  }

  private void checkOpen() {
    if (spec.isClosed()) {
      throw new IllegalStateException("This view is closed.");
    }
  }

  /** The view, as its stream sees it. */
  private final class Content implements ViewContent<ResourceKey, V> {
    @Override
    public CompletionStage<?> whenReadable() {
      return Stages.of(lifecycle::whenReadable);
    }

    /** It depends on the objects, since a dependency on the values would project each again. */
    @Override
    public Runnable follow(Follower<ResourceKey> follower) {
      DependencyIndex.Dependent dependent =
          cause -> {
            ObjectId changed = cause.object();
            if (changed != null) {
              follower.changed(changed.key());
            } else if (isClosed()) {
              follower.closed();
            }
          };
      followers.add(follower);
      DependencyIndex.Dependency dependency =
          cache.dependents().add(new Read(Selection.ALL, Lens.OBJECTS), dependent);
      return () -> {
        followers.remove(follower);
        dependency.remove(dependent);
      };
    }

    @Override
    public List<ResourceKey> presentKeys() {
      return cache.visibility().visible().values().stream()
          .flatMap(partition -> partition.store().snapshot().stream())
          .map(StoredObject::key)
          .sorted()
          .toList();
    }

    @Override
    public @Nullable Held<V> peek(ResourceKey key) {
      Partition partition = isClosed() ? null : cache.visibility().partitionFor(key);
      if (partition == null) {
        return null;
      }
      Projection<V> projected = partition.indexes().get(spec);
      V value = projected.values().get(key);
      return value == null ? null : new Held<>(value, 1);
    }

    @Override
    public boolean isClosed() {
      return spec.isClosed() || cache.isClosed();
    }
  }
}
