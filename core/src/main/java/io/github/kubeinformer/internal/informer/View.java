package io.github.kubeinformer.internal.informer;

import static java.util.Objects.requireNonNull;

import io.github.kubeinformer.InformerView;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.informer.tracking.Lens;
import io.github.kubeinformer.internal.informer.tracking.Selection;
import io.github.kubeinformer.internal.store.IndexSpec;
import io.github.kubeinformer.internal.store.ObjectFaults;
import io.github.kubeinformer.internal.store.Projection;
import io.github.kubeinformer.internal.store.StoredObject;
import java.util.AbstractMap;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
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
final class View<T, V> extends AbstractMap<ResourceKey, V> implements InformerView<V> {

  /**
   * Most informers have one partition, whose map a lookup can go to directly while the visibility
   * lasts.
   */
  private record Shortcut<T, V>(Visibility visibility, Projection<T, V> only) {}

  private final IndexSpec<Projection<T, V>> derivation;
  private final Lens values;
  private final Lens keys;
  private final CacheReader<T> cache;
  private final Consumer<IndexSpec<?>> dropper;
  private volatile @Nullable Shortcut<T, V> shortcut;

  View(
      CacheReader<T> cache,
      Function<? super T, ? extends @Nullable V> projection,
      Consumer<IndexSpec<?>> dropper) {
    this.cache = cache;
    this.dropper = dropper;
    ObjectFaults faults = new ObjectFaults();
    BiFunction<StoredObject, T, Optional<V>> guarded =
        (object, bound) ->
            cache
                .indexes()
                .<V>guarded("a view's projection", faults, object, () -> projection.apply(bound));
    Function<StoredObject, Lens.Value> valueOf =
        object ->
            cache
                .decoder()
                .tryDecode(object)
                .map(bound -> new Lens.Value(true, guarded.apply(object, bound).orElse(null)))
                .orElse(new Lens.Value(false, null));
    this.derivation = new IndexSpec<>(() -> new Projection<>(cache.decoder(), guarded), true);
    this.values = new Lens(valueOf, false);
    this.keys = new Lens(valueOf, true);
    cache.gaps().register(valueOf, faults);
  }

  IndexSpec<?> derivation() {
    return derivation;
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
    Shortcut<T, V> direct = shortcut;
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
    Projection<T, V> piece = partition.pieces().get(derivation);
    if (!valid
        && visibility.visible().size() == 1
        && visibility.visible().containsValue(partition)) {
      shortcut = new Shortcut<>(visibility, piece);
    }
    return piece.values().get(wanted);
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
  public int size() {
    checkOpen();
    cache.note(Selection.ALL, keys);
    return cache.readable().visible().values().stream()
        .mapToInt(partition -> partition.pieces().get(derivation).values().size())
        .sum();
  }

  @Override
  public Set<Entry<ResourceKey, V>> entrySet() {
    return snapshot(values).entrySet();
  }

  @Override
  public Set<ResourceKey> keySet() {
    return snapshot(keys).keySet();
  }

  @Override
  public Collection<V> values() {
    return snapshot(values).values();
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
              Projection<T, V> piece = partition.pieces().get(derivation);
              return key -> piece.values().get(key);
            });
  }

  @Override
  public void close() {
    derivation.close();
    shortcut = null;
    cache.gaps().forget(requireNonNull(values.view()));
    dropper.accept(derivation);
  }

  /** Leaves out the values, which come from the objects' content. */
  @Override
  public String toString() {
    return "InformerView@" + Integer.toHexString(System.identityHashCode(this));
  }

  private Map<ResourceKey, V> snapshot(Lens lens) {
    checkOpen();
    cache.note(Selection.ALL, lens);
    Map<ResourceKey, V> all = new HashMap<>();
    for (Partition partition : cache.readable().visible().values()) {
      Projection<T, V> piece = partition.pieces().get(derivation);
      all.putAll(partition.store().consistently(() -> new HashMap<>(piece.values())));
    }
    return Collections.unmodifiableMap(all);
  }

  private void checkOpen() {
    if (derivation.isClosed()) {
      throw new IllegalStateException("This view is closed.");
    }
  }
}
