package io.github.kubeinformer.internal.informer;

import static io.github.kubeinformer.internal.support.Text.printable;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.resource.InformerId;
import io.github.kubeinformer.internal.client.resource.LabelSelector;
import io.github.kubeinformer.internal.informer.tracking.Lens;
import io.github.kubeinformer.internal.informer.tracking.ReadTracking;
import io.github.kubeinformer.internal.informer.tracking.Selection;
import io.github.kubeinformer.internal.store.Computed;
import io.github.kubeinformer.internal.store.FieldPath;
import io.github.kubeinformer.internal.store.Index;
import io.github.kubeinformer.internal.store.IndexSpec;
import io.github.kubeinformer.internal.store.Labels;
import io.github.kubeinformer.internal.store.ObjectFaults;
import io.github.kubeinformer.internal.store.SharedBinding;
import io.github.kubeinformer.internal.store.Store;
import io.github.kubeinformer.internal.store.StoredObject;
import io.github.kubeinformer.internal.support.ConfigurationException;
import io.github.kubeinformer.internal.support.LogBudget;
import io.github.kubeinformer.internal.support.Text;
import io.github.kubeinformer.internal.support.Threads;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.BiFunction;
import java.util.function.Consumer;
import java.util.function.Function;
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

  /** So many objects with a label are quicker to look through than an index of namespaces. */
  private static final int FEW = 64;

  private record NamedIndex(Selection.Indexer indexer, IndexSpec<Index> spec) {}

  private final CacheReader<T> cache;
  private final String subject;
  private final Definition.Filter filter;
  private final Map<String, NamedIndex> indexes = new ConcurrentHashMap<>(4);
  private final Map<Selection.Indexer, IndexSpec<Index>> hidden = new ConcurrentHashMap<>(0);
  private final IndexSpec<Index> byLabel =
      new IndexSpec<>(() -> new Index(object -> Labels.of(object).pairs()), false);
  private final IndexSpec<Index> byNamespace;
  private final Threads.Failures failures;
  private final LogBudget warnings;

  /** The indexes and views that are built as soon as a partition appears. */
  private final List<IndexSpec<?>> eager = new CopyOnWriteArrayList<>();

  private volatile Consumer<String> lateIndexes = index -> {};

  /**
   * Declares the built-in indexes, which are built at their first use, and those of the definition.
   */
  Indexes(InformerId id, Definition definition, CacheReader<T> cache, Threads threads) {
    this.warnings = new LogBudget(threads.timer(), 10);
    this.failures = threads.failures();
    this.cache = cache;
    this.subject = id.toString();
    this.filter = definition.filter();
    this.byNamespace = add(Definition.BY_NAMESPACE, object -> List.of(object.key().namespace()));
    add(Definition.BY_OWNER, StoredObject::ownerUids);
    definition.indexes().forEach((index, path) -> eager.add(add(index, path::values)));
  }

  /**
   * Finds the keys with a value in an index, and reads each as of the same moment.
   *
   * @param reader is called with no lock held, and returns a lookup that runs under the store's
   *     lock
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
    IndexSpec<Index> spec =
        hidden.computeIfAbsent(
            index, first -> new IndexSpec<>(() -> new Index(index.values()), false));
    return find(
        new NamedIndex(index, spec), value, Lens.OBJECTS, partition -> partition.store()::get);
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
            ? partitionsOf(value)
            : seen.visible().values()) {
      Index index = partition.indexes().get(named.spec());
      Function<ResourceKey, @Nullable R> read = reader.apply(partition);

      found.addAll(
          partition
              .store()
              .consistently(
                  () -> index.keys(value).stream().map(read).filter(Objects::nonNull).toList()));
    }
    return found;
  }

  private List<Partition> partitionsOf(String namespace) {
    List<Partition> partitions = new ArrayList<>(1);
    for (String name : filter.partitionNames()) {
      Partition partition = cache.partitionIfSynced(new ResourceKey(namespace, name));
      if (partition != null) {
        partitions.add(partition);
      }
    }
    return partitions;
  }

  /** Finds the objects that a selector picks in one namespace, or with an empty name in all. */
  List<StoredObject> select(String namespace, LabelSelector selector) {
    cache.note(new Selection.Labelled(namespace.intern(), selector.toString()), Lens.OBJECTS);
    List<List<String>> choices = selector.choices();
    List<StoredObject> found = new ArrayList<>();
    for (Partition partition :
        namespace.isEmpty() ? cache.readable().visible().values() : partitionsOf(namespace)) {
      boolean hasOthers = !namespace.isEmpty() && partition.watch().target().namespace().isEmpty();
      if (selector.hasOnlyChoices()) {
        found.addAll(candidates(partition, hasOthers ? namespace : "", choices));
      } else if (choices.isEmpty() && !hasOthers) {
        found.addAll(selectWithoutChoices(partition, selector));
      } else {
        candidates(partition, hasOthers ? namespace : "", choices).stream()
            .filter(object -> selector.matches(FieldPath.labels(object)))
            .forEach(found::add);
      }
    }
    return found;
  }

  /** Every object could be selected, so their labels come from the index, and none is unpacked. */
  private List<StoredObject> selectWithoutChoices(Partition partition, LabelSelector selector) {
    Store store = partition.store();
    Index index = partition.indexes().get(byLabel);
    Map<ResourceKey, Map<String, String>> labels = new HashMap<>();
    List<StoredObject> candidates =
        store.consistently(
            () -> {
              selector.keys().forEach(label -> gather(index, label, labels));
              return selector.matches(Map.of())
                  ? store.snapshot()
                  : labels.keySet().stream().map(key -> requireNonNull(store.get(key))).toList();
            });
    return candidates.stream()
        .filter(object -> selector.matches(labels.getOrDefault(object.key(), Map.of())))
        .toList();
  }

  /** Adds one label's value to the labels of each object that has it. */
  private static void gather(
      Index index, String label, Map<ResourceKey, Map<String, String>> labels) {
    String prefix = label + "=";
    for (String pair : index.values()) {
      if (pair.startsWith(prefix)) {
        String value = pair.substring(prefix.length());
        index
            .keys(pair)
            .forEach(
                key -> labels.computeIfAbsent(key, first -> new HashMap<>(2)).put(label, value));
      }
    }
  }

  /** Returns the objects of a namespace, or of all, that have one label of each choice. */
  private List<StoredObject> candidates(
      Partition partition, String namespace, List<List<String>> choices) {
    Store store = partition.store();
    List<Index.AnyOf> terms = new ArrayList<>(choices.size() + 1);
    choices.forEach(labels -> terms.add(partition.indexes().get(byLabel).anyOf(labels)));
    if (!namespace.isEmpty()
        && (terms.isEmpty() || store.consistently(() -> Index.rarest(terms).size()) > FEW)) {
      terms.add(partition.indexes().get(byNamespace).anyOf(List.of(namespace)));
    }
    return terms.isEmpty()
        ? store.snapshot()
        : store.consistently(
            () -> {
              List<StoredObject> found = new ArrayList<>();
              for (ResourceKey key : Index.keysWithAll(terms)) {
                if (namespace.isEmpty() || namespace.equals(key.namespace())) {
                  found.add(requireNonNull(store.get(key)));
                }
              }
              return found;
            });
  }

  /**
   * Adds an index whose values come from the user's code. New partitions build it by themselves,
   * and the caller builds it in those that exist.
   */
  IndexSpec<Index> declare(String index, Function<? super T, @Nullable Collection<String>> values) {
    String what = "index " + Text.quoted(index);
    Function<T, Collection<String>> copied =
        bound ->
            Stream.ofNullable(values.apply(bound))
                .flatMap(Collection::stream)
                .filter(Objects::nonNull)
                .toList();
    ObjectFaults faults = new ObjectFaults();
    BiFunction<StoredObject, SharedBinding, Computed<Collection<String>>> guarded =
        guarded(what, "leaves it out", faults, copied);
    BiFunction<StoredObject, SharedBinding, Collection<String>> function =
        (object, binding) -> requireNonNullElse(guarded.apply(object, binding).value(), List.of());
    Selection.Indexer indexer =
        new Selection.Indexer(index, object -> function.apply(object, SharedBinding.NONE));
    IndexSpec<Index> spec = add(indexer, new IndexSpec<>(() -> new Index(function), true));
    cache.gaps().register(indexer.values(), faults);
    keep(spec);
    return spec;
  }

  Map<ResourceKey, String> projectionFailures() {
    Map<ResourceKey, String> all = new HashMap<>();
    cache.gaps().ofFunctions().forEach(it -> all.putAll(it.current(cache.visibility()::isCurrent)));
    return Collections.unmodifiableMap(all);
  }

  /** Builds an index or view in each partition that appears from now on. */
  void keep(IndexSpec<?> spec) {
    cache.checkOpen();
    eager.add(spec);
  }

  void forget(IndexSpec<?> spec) {
    eager.remove(spec);
  }

  /** Builds the eager indexes and views in a new partition. Call with no lock held. */
  void buildIn(Partition partition) {
    eager.forEach(partition.indexes()::get);
  }

  /**
   * Wraps the user's index method or projection, so that it cannot read other objects and its
   * failures are reported.
   *
   * @param consequence what a failure does to the object, in words for the log
   */
  <R> BiFunction<StoredObject, SharedBinding, Computed<R>> guarded(
      String what,
      String consequence,
      ObjectFaults faults,
      Function<? super T, ? extends @Nullable R> function) {
    return (object, binding) ->
        binding.apply(
            cache.decoder(),
            object,
            cache.gaps().ofFunctions().size() > 1,
            bound -> {
              try {
                return cache
                    .tracking()
                    .refusingReads(what, () -> Computed.<R>of(function.apply(bound)));
              } catch (Throwable thrown) {
                faults.add(object, what + " threw " + describe(thrown));
                report(what, consequence, object, thrown);
                return Computed.failed();
              }
            });
  }

  /** The message of any other exception may quote the object. */
  private static String describe(Throwable thrown) {
    return thrown instanceof ReadTracking.Refusal
        ? "an exception: " + thrown.getMessage()
        : thrown.getClass().getName();
  }

  private void report(String what, String consequence, StoredObject object, Throwable thrown) {
    failures.threw(subject, object.key(), thrown);
    warnings.spend(
        more ->
            log.warn(
                "{}: {} threw on {}, and {}.{}",
                subject,
                what,
                Text.quoted(object.key()),
                consequence,
                more,
                thrown));
  }

  void clear() {
    eager.clear();
  }

  void whenUnknown(Consumer<String> callback) {
    lateIndexes = callback;
  }

  private IndexSpec<Index> add(String index, Function<StoredObject, Collection<String>> values) {
    return add(
        new Selection.Indexer(index, values), new IndexSpec<>(() -> new Index(values), false));
  }

  private IndexSpec<Index> add(Selection.Indexer indexer, IndexSpec<Index> spec) {
    String index = indexer.name();
    NamedIndex named = new NamedIndex(indexer, spec);
    if (indexes.putIfAbsent(Text.relaxed(index), named) != null) {
      throw new ConfigurationException(
          subject + " already has an index " + Text.quoted(index) + ".",
          "Give this one another name.");
    }
    return named.spec();
  }
}
