package io.github.kubeinformer.internal.informer;

import static io.github.kubeinformer.internal.support.Text.printable;

import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.resource.InformerId;
import io.github.kubeinformer.internal.client.resource.LabelSelector;
import io.github.kubeinformer.internal.informer.tracking.Lens;
import io.github.kubeinformer.internal.informer.tracking.Selection;
import io.github.kubeinformer.internal.store.FieldPath;
import io.github.kubeinformer.internal.store.Index;
import io.github.kubeinformer.internal.store.IndexSpec;
import io.github.kubeinformer.internal.store.ObjectFaults;
import io.github.kubeinformer.internal.store.Store;
import io.github.kubeinformer.internal.store.StoredObject;
import io.github.kubeinformer.internal.support.ConfigurationException;
import io.github.kubeinformer.internal.support.LogBudget;
import io.github.kubeinformer.internal.support.Text;
import io.github.kubeinformer.internal.support.Timer;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * One informer's indexes and views in one cluster, and the reads that use an index. Thread-safe.
 *
 * @param <T> the bound type
 */
final class Indexes<T> {

  private static final Logger log = LoggerFactory.getLogger(Indexes.class);

  private record NamedIndex(Selection.Indexer indexer, IndexSpec<Index> derivation) {}

  private final CacheReader<T> cache;
  private final String subject;
  private final Definition.Filter filter;
  private final Map<String, NamedIndex> indexes = new ConcurrentHashMap<>(4);
  private final Map<Selection.Indexer, IndexSpec<Index>> hidden = new ConcurrentHashMap<>(0);
  private final IndexSpec<Index> byLabel =
      new IndexSpec<>(() -> new Index(FieldPath::labelPairs, false), false);
  private final ObjectFaults projectionFailures = new ObjectFaults();
  private final LogBudget warnings;

  /** What is built as soon as a partition appears. */
  private final List<IndexSpec<?>> eager = new CopyOnWriteArrayList<>();

  private volatile Consumer<String> lateIndexes = index -> {};

  /** Built-in indexes wait for their first use. */
  Indexes(InformerId id, Definition definition, CacheReader<T> cache, Timer timer) {
    this.warnings = new LogBudget(timer, 10);
    this.cache = cache;
    this.subject = id.toString();
    this.filter = definition.filter();
    add(Definition.BY_NAMESPACE, object -> List.of(object.key().namespace()), false);
    add(Definition.BY_OWNER, StoredObject::ownerUids, false);
    definition.indexes().forEach((index, path) -> eager.add(add(index, path::values, false)));
  }

  /**
   * Finds the keys with a value in an index, and reads each as of the same moment.
   *
   * @param reader called with no lock held; what it returns is called under the store's
   */
  <R> List<R> byIndex(
      String index,
      String value,
      Lens lens,
      Function<Partition, Function<ResourceKey, @Nullable R>> reader) {
    if (!indexes.containsKey(Text.relaxed(index))) {
      lateIndexes.accept(index);
    }
    NamedIndex named = indexes.get(Text.relaxed(index));
    if (named == null) {
      List<String> known =
          indexes.values().stream().map(other -> other.indexer().name()).sorted().toList();
      throw new IllegalArgumentException(
          subject
              + " has no index "
              + Text.quoted(index)
              + ". "
              + Text.suggestion(index, known)
              + "It has "
              + printable(known)
              + ".");
    }
    return find(named, value, lens, reader);
  }

  /**
   * Reads by an index of the engine's own, which users cannot name. It is built at its first use.
   */
  List<StoredObject> byIndex(Selection.Indexer index, String value) {
    IndexSpec<Index> derivation =
        hidden.computeIfAbsent(
            index, first -> new IndexSpec<>(() -> new Index(index.values(), false), false));
    return find(
        new NamedIndex(index, derivation),
        value,
        Lens.OBJECTS,
        partition -> partition.store()::get);
  }

  private <R> List<R> find(
      NamedIndex named,
      String value,
      Lens lens,
      Function<Partition, Function<ResourceKey, @Nullable R>> reader) {
    cache.note(new Selection.Indexed(named.indexer(), value), lens);
    Visibility seen = cache.readable();
    List<R> found = new ArrayList<>();
    for (Partition partition :
        named.indexer().name().equals(Definition.BY_NAMESPACE)
            ? filter.partitionNames().stream()
                .map(name -> cache.partitionIfSynced(new ResourceKey(value, name)))
                .filter(Objects::nonNull)
                .toList()
            : seen.visible().values()) {
      Index piece = partition.pieces().get(named.derivation());
      Function<ResourceKey, @Nullable R> read = reader.apply(partition);

      found.addAll(
          partition
              .store()
              .consistently(
                  () -> piece.keys(value).stream().map(read).filter(Objects::nonNull).toList()));
    }
    return found;
  }

  /** Looks only at the objects with the rarest label that the selector requires, if it has one. */
  Stream<StoredObject> select(LabelSelector selector) {
    cache.note(new Selection.Labelled(selector.toString()), Lens.OBJECTS);
    List<String> required = selector.requiredLabels();
    List<StoredObject> candidates = new ArrayList<>();
    for (Partition partition : cache.readable().visible().values()) {
      candidates.addAll(
          required.isEmpty() ? partition.store().snapshot() : withRarest(required, partition));
    }
    return selector.selectsEverything() || required.equals(List.of(selector.toString()))
        ? candidates.stream()
        : candidates.stream().filter(object -> selector.matches(FieldPath.labels(object)));
  }

  private List<StoredObject> withRarest(List<String> labels, Partition partition) {
    Index index = partition.pieces().get(byLabel);
    Store store = partition.store();
    return store.consistently(
        () ->
            labels.stream()
                .map(index::keys)
                .min(Comparator.comparingInt(Set::size))
                .orElseThrow()
                .stream()
                .map(store::get)
                .toList());
  }

  /** Adds an index for the partitions that come from now on. Takes no lock. */
  IndexSpec<Index> declare(String index, Function<? super T, @Nullable Collection<String>> values) {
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
                .flatMap(bound -> guarded(what, faults, object, () -> copied.apply(bound)))
                .orElse(List.of());
    IndexSpec<Index> derivation = add(index, function, true);
    cache.gaps().register(function, faults);
    keep(derivation);
    return derivation;
  }

  Map<ResourceKey, String> projectionFailures() {
    return Collections.unmodifiableMap(projectionFailures.current(cache.visibility()::isCurrent));
  }

  /** Has an index or view built in each partition that comes from now on. */
  void keep(IndexSpec<?> derivation) {
    cache.checkOpen();
    eager.add(derivation);
  }

  void forget(IndexSpec<?> derivation) {
    eager.remove(derivation);
  }

  /** Builds them in a new partition. Call with no lock held. */
  void derive(Partition partition) {
    eager.forEach(partition.pieces()::get);
  }

  /** Runs the user's index method or projection. What it throws is reported, and gives nothing. */
  <R> Optional<R> guarded(
      String what, ObjectFaults faults, StoredObject object, Supplier<@Nullable R> function) {
    try {
      return Optional.ofNullable(function.get());
    } catch (Throwable thrown) {
      String note = what + " threw " + thrown.getClass().getName();
      faults.add(object, note);
      projectionFailures.add(object, note);
      warnings.spend(
          more ->
              log.warn(
                  "{}: {} threw on {}, which is left out of it.{}",
                  subject,
                  what,
                  Text.quoted(object.key()),
                  more,
                  thrown));
      return Optional.empty();
    }
  }

  void clear() {
    eager.clear();
  }

  void whenUnknown(Consumer<String> supplier) {
    lateIndexes = supplier;
  }

  private IndexSpec<Index> add(
      String index, Function<StoredObject, Collection<String>> values, boolean runsUserCode) {
    NamedIndex named =
        new NamedIndex(
            new Selection.Indexer(index, values),
            new IndexSpec<>(() -> new Index(values, runsUserCode), runsUserCode));
    if (indexes.putIfAbsent(Text.relaxed(index), named) != null) {
      throw new ConfigurationException(
          subject + " already has an index " + Text.quoted(index) + ".",
          "Give this one another name.");
    }
    return named.derivation();
  }
}
