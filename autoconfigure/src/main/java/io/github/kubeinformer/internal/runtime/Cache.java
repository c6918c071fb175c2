package io.github.kubeinformer.internal.runtime;

import static io.github.kubeinformer.internal.text.Text.printable;

import io.github.kubeinformer.InformerNotSyncedException;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.concurrent.Timer;
import io.github.kubeinformer.internal.spec.Definition;
import io.github.kubeinformer.internal.store.Decoder;
import io.github.kubeinformer.internal.store.FieldPath;
import io.github.kubeinformer.internal.store.Index;
import io.github.kubeinformer.internal.store.ObjectFaults;
import io.github.kubeinformer.internal.store.StoredObject;
import io.github.kubeinformer.internal.text.LogBudget;
import io.github.kubeinformer.internal.text.Mistake;
import io.github.kubeinformer.internal.text.Text;
import io.github.kubeinformer.internal.watch.Problem;
import java.util.ArrayList;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Function;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * The reading side of one informer: its objects, indexes and views. Thread-safe, and never takes
 * the engine's lock to read.
 *
 * @param <T> the bound type
 */
final class Cache<T> {

  private static final Logger log = LoggerFactory.getLogger(Cache.class);

  private record NamedIndex(String name, Derivation<Index> derivation) {}

  final Decoder<T> decoder;
  final ObjectFaults projectionFailures = new ObjectFaults();

  /** What is built as soon as a part appears. The owner index waits for its first use. */
  final List<Derivation<?>> eager = new CopyOnWriteArrayList<>();

  private final String subject;
  private final boolean optional;
  private final LogBudget warnings;
  private final Map<String, NamedIndex> indexes = new ConcurrentHashMap<>(4);
  private volatile Layout layout = Layout.EMPTY;
  private volatile boolean closed;

  Cache(String name, Definition definition, Decoder<T> decoder, Timer timer) {
    this.subject = "Informer " + Text.quoted(name);
    this.optional = definition.coverage().optional();
    this.decoder = decoder;
    this.warnings = new LogBudget(timer, 10);
    addIndex(Definition.BY_OWNER, FieldPath.OWNER_UIDS::values);
    definition.indexes().forEach((index, path) -> eager.add(addIndex(index, path::values)));
  }

  Layout layout() {
    return layout;
  }

  void show(Layout changed) {
    layout = changed;
  }

  void close() {
    closed = true;
    layout = Layout.EMPTY;
    eager.clear();
  }

  boolean isClosed() {
    return closed;
  }

  boolean isReadable(Layout seen) {
    return seen.synced() || (optional && seen.absent());
  }

  void checkOpen() {
    if (closed) {
      throw closedException();
    }
  }

  IllegalStateException closedException() {
    return new IllegalStateException(subject + " is closed.");
  }

  /** Returns the layout, or throws if it may not be read. */
  Layout readable() {
    Layout seen = layout;
    checkOpen();
    if (!isReadable(seen)) {
      throw notSynced(" has not synced yet.", seen.problems().stream());
    }
    return seen;
  }

  /** Returns the part that would hold an object of this namespace, if any would. */
  @Nullable Part partFor(String namespace) {
    checkScope(namespace);
    Layout seen = readable();
    Part part = seen.partFor(namespace);
    if (part == null && seen.synced() && seen.unsynced().contains(namespace)) {
      throw notSynced(
          " has not synced namespace " + Text.quoted(namespace) + " yet.",
          seen.problems().stream()
              .filter(problem -> problem.namespace().equals(Optional.of(namespace))));
    }
    return part;
  }

  void checkScope(String namespace) {
    Set<String> fixed = layout.fixed();
    if (fixed != null && !fixed.contains(namespace)) {
      throw outOfScope(
          namespace,
          fixed.contains("")
              ? "Its resource is cluster-scoped, so pass no namespace."
              : "It watches " + printable(fixed) + ".");
    }
  }

  IllegalArgumentException outOfScope(String namespace, String hint) {
    return new IllegalArgumentException(
        subject + " does not watch namespace " + Text.quoted(namespace) + ". " + hint);
  }

  List<StoredObject> snapshot() {
    List<StoredObject> all = new ArrayList<>();
    readable().visible().values().forEach(part -> all.addAll(part.store().snapshot()));
    return all;
  }

  /**
   * Finds the keys with a value in an index, and reads each as of the same moment.
   *
   * @param reader called with no lock held; what it returns is called under the store's
   */
  <R> List<R> byIndex(
      String index, String value, Function<Part, Function<ResourceKey, @Nullable R>> reader) {
    NamedIndex named = indexes.get(Text.relaxed(index));
    if (named == null && !Text.relaxed(index).equals(Definition.BY_NAMESPACE)) {
      List<String> known =
          Stream.concat(
                  Stream.of(Definition.BY_NAMESPACE),
                  indexes.values().stream().map(NamedIndex::name))
              .sorted()
              .toList();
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
    Layout seen = readable();
    List<R> found = new ArrayList<>();
    for (Part part :
        named == null ? Stream.ofNullable(seen.partFor(value)).toList() : seen.visible().values()) {
      Index piece = named == null ? null : part.piece(named.derivation());
      Function<ResourceKey, @Nullable R> read = reader.apply(part);
      Supplier<Stream<ResourceKey>> keys =
          piece != null
              ? () -> piece.keys(value).stream()
              // Going through the keys costs far less than decoding the matches, and no heap.
              : () ->
                  part.store().snapshot().stream()
                      .map(StoredObject::key)
                      .filter(key -> key.namespace().equals(value));
      found.addAll(
          part.store().consistently(() -> keys.get().map(read).filter(Objects::nonNull).toList()));
    }
    return found;
  }

  Derivation<Index> addIndex(String index, Function<StoredObject, Collection<String>> values) {
    NamedIndex named = new NamedIndex(index, new Derivation<>(() -> new Index(values)));
    if (Text.relaxed(index).equals(Definition.BY_NAMESPACE)
        || indexes.putIfAbsent(Text.relaxed(index), named) != null) {
      throw new Mistake(
          subject + " already has an index " + Text.quoted(index) + ".",
          "Give this one another name.");
    }
    return named.derivation();
  }

  /** Runs the user's index method or projection. What it throws is reported, and gives nothing. */
  <R> Optional<R> guarded(String what, StoredObject object, Supplier<@Nullable R> function) {
    try {
      return Optional.ofNullable(function.get());
    } catch (Throwable thrown) {
      projectionFailures.add(object, what + " threw " + thrown.getClass().getName());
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

  private InformerNotSyncedException notSynced(String what, Stream<Problem> problems) {
    return new InformerNotSyncedException(
        subject
            + what
            + " "
            + problems
                .findFirst()
                .map(Problem::toString)
                .orElse("Wait for whenSynced() before reading."));
  }
}
