package io.github.kubeinformer.internal.informer;

import static io.github.kubeinformer.internal.support.Text.printable;

import io.github.kubeinformer.InformerNotSyncedException;
import io.github.kubeinformer.ResourceBindingException;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.resource.InformerId;
import io.github.kubeinformer.internal.client.resource.ResourceType;
import io.github.kubeinformer.internal.informer.tracking.DependencyIndex;
import io.github.kubeinformer.internal.informer.tracking.Gap;
import io.github.kubeinformer.internal.informer.tracking.Lens;
import io.github.kubeinformer.internal.informer.tracking.Read;
import io.github.kubeinformer.internal.informer.tracking.ReadSource;
import io.github.kubeinformer.internal.informer.tracking.ReadTracking;
import io.github.kubeinformer.internal.informer.tracking.Selection;
import io.github.kubeinformer.internal.store.Decoder;
import io.github.kubeinformer.internal.store.StoredObject;
import io.github.kubeinformer.internal.support.ControlLock;
import io.github.kubeinformer.internal.support.Text;
import io.github.kubeinformer.internal.support.Threads;
import io.github.kubeinformer.internal.watch.protocol.Problem;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Answers every read of one informer in one cluster, for users and for the engine alike. A read
 * that a run makes is tracked, unless its method says otherwise. Thread-safe. Of the reads, only
 * the first tracked one takes the control lock, to subscribe the {@link DependencyIndex} to the
 * feed.
 *
 * @param <T> the bound type
 */
public final class CacheReader<T> implements ReadSource {

  private final Decoder<T> decoder;
  private final Problems problems = new Problems();

  private final ReadTracking tracking;
  private final DependencyIndex dependents;
  private final ControlLock control;
  private final Runnable starter;
  private final String subject;
  private final boolean optional;
  private final Definition.Filter filter;

  private final Indexes<T> indexes;
  private final Gaps gaps;
  private volatile Visibility visibility = Visibility.NONE;
  private volatile @Nullable ResourceType type;
  private volatile boolean closed;

  CacheReader(
      InformerId id,
      Definition definition,
      Decoder<T> decoder,
      Threads threads,
      ReadTracking tracking,
      DependencyIndex dependents,
      Runnable starter) {
    this.control = threads.control();
    this.starter = starter;
    this.tracking = tracking;
    this.dependents = dependents;
    this.subject = id.toString();
    this.optional = definition.coverage().optional();
    this.decoder = decoder;
    this.filter = definition.filter();
    this.type = definition.resource().type();

    this.gaps = new Gaps(id, definition, this);
    this.indexes = new Indexes<>(id, definition, this, threads);
  }

  Indexes<T> indexes() {
    return indexes;
  }

  public Decoder<T> decoder() {
    return decoder;
  }

  public Gaps gaps() {
    return gaps;
  }

  @Override
  public DependencyIndex dependents() {
    return dependents;
  }

  @Override
  public Optional<Gap> gapIn(Read read) {
    return gaps.in(read);
  }

  @Override
  public boolean mayHaveGaps() {
    return gaps.mayHaveAny();
  }

  @Override
  public void start() {
    starter.run();
  }

  /** A change can be read before its listeners have heard of it, but only while a lock is held. */
  @Override
  public void awaitTold() {
    control
        .get(() -> List.copyOf(visibility.visible().values()))
        .forEach(partition -> partition.store().consistently(partition::key));
    dependents.whenTold().join();
  }

  ReadTracking tracking() {
    return tracking;
  }

  public Optional<StoredObject> get(ResourceKey key) {
    note(key, Lens.OBJECTS);
    Partition partition = partitionFor(key);
    return Optional.ofNullable(partition == null ? null : partition.store().get(key));
  }

  /** Reads by an index of the engine's own, which users cannot name. */
  public List<StoredObject> byIndex(Selection.Indexer index, String value) {
    return indexes.byIndex(index, value);
  }

  /** Returns the resource's type, or null until it has been found. This read is not tracked. */
  public @Nullable ResourceType type() {
    return type;
  }

  /** Like {@link #type}, but a run that gets null is repeated when the resource has been found. */
  public @Nullable ResourceType trackedType() {
    if (type == null) {
      noteUnavailable("");
    }
    return type;
  }

  /**
   * Tells whether a key is in scope. If a namespace selector might pick the key's namespace later,
   * the present run is repeated when that happens.
   */
  public boolean covers(ResourceKey key) {
    Set<String> fixed = visibility.fixed();
    if (fixed != null) {
      return isInFixedScope(key);
    } else if (visibility.inScopeFor(key) == null) {
      noteUnavailable(visibility.synced() ? key.namespace() : "");
    }
    return visibility.inScopeFor(key) != null;
  }

  /** Tells whether a namespace is in scope, or could come into it. This is not tracked. */
  public boolean mayCover(String namespace) {
    Set<String> fixed = visibility.fixed();
    return fixed == null || fixed.contains(namespace);
  }

  /** Tells whether the partition of a key has been filled, so that a read gives an answer. */
  public boolean isFilled(ResourceKey key) {
    return visibility.partitionFor(key) != null;
  }

  /**
   * Returns the informer's fixed namespaces, or null if it watches all or a selector picks them.
   */
  public @Nullable Set<String> fixedNamespaces() {
    return visibility.fixed();
  }

  /** Returns the namespaces that are in scope now. */
  public Set<String> namespaces() {
    return visibility.inScope().keySet().stream()
        .map(Partition::namespaceOf)
        .collect(Collectors.toSet());
  }

  /** Reads an object from the visible partitions. This read is not tracked, and never throws. */
  @Override
  public Optional<StoredObject> find(ResourceKey key) {
    return Optional.ofNullable(visibility.partitionFor(key))
        .map(partition -> partition.store().get(key));
  }

  /**
   * Returns a function that decodes the objects of one read, perhaps later and on another thread.
   * It tells the run that made the read of each object, and of each that does not fit its class.
   */
  Function<StoredObject, T> decoding() {
    ReadTracking.Recorder run = tracking.current();
    return object -> {
      if (run != null) {
        run.noteFound(object);
      }
      try {
        return decoder.decode(object);
      } catch (ResourceBindingException unfit) {
        if (run != null) {
          run.noteGap(gaps.misfit(object));
        }
        throw unfit;
      }
    };
  }

  /** Makes this thread's run, if there is one, depend on a read that is about to be made. */
  void note(Selection selection, Lens lens) {
    tracking.note(this, selection, lens);
  }

  /** Notes the read of one key, and allocates nothing outside a run. */
  void note(ResourceKey key, Lens lens) {
    if (tracking.isTracking()) {
      note(Selection.Key.of(key), lens);
    }
  }

  /**
   * Makes this thread's run depend on whether a namespace, or with an empty name the informer, can
   * be read. The caller must then check again, since that may have changed in the meantime.
   */
  void noteUnavailable(String namespace) {
    note(new Selection.Unavailable(namespace), Lens.OBJECTS);
  }

  /** Tells whether a read of this object would return an answer instead of throwing. */
  boolean isAvailable(ResourceKey object) {
    Visibility seen = visibility;
    return isReadable(seen) && !seen.awaits(object);
  }

  Problems problems() {
    return problems;
  }

  Map<ResourceKey, String> misfits() {
    Visibility seen = visibility;
    Map<ResourceKey, String> misfits = decoder.misfits().current(seen::isCurrent);
    seen.visible().values().forEach(partition -> misfits.putAll(partition.store().refused()));
    return Collections.unmodifiableMap(misfits);
  }

  Visibility visibility() {
    return visibility;
  }

  /** Returns what the reader on this thread may see. */
  Visibility visibilityForReader() {
    Visibility seen = visibility;
    return seen.behind().isEmpty() || !tracking.isInRun() ? seen : seen.forRuns();
  }

  void show(@Nullable ResourceType served, Visibility changed) {
    type = served;
    visibility = changed;
  }

  void close() {
    closed = true;
    visibility = Visibility.NONE;
    indexes.clear();
  }

  @Override
  public boolean isClosed() {
    return closed;
  }

  boolean isReadable(Visibility seen) {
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

  /** Returns what this thread may see, or throws if the informer is closed or has not synced. */
  Visibility readable() {
    Visibility seen = visibilityForReader();
    if (!seen.synced()) {
      noteUnavailable("");
      seen = visibilityForReader();
    }
    checkOpen();
    if (!isReadable(seen)) {
      throw notSynced(" has not synced yet.", problems.list().stream());
    }
    return seen;
  }

  /** Returns the partition that would hold an object, if any would. */
  @Nullable Partition partitionFor(ResourceKey object) {
    checkScope(object);
    return partitionIfSynced(object);
  }

  /** Like {@link #partitionFor}, but returns null for an object that is out of scope. */
  @Nullable Partition partitionIfSynced(ResourceKey object) {
    String namespace = object.namespace();
    Visibility seen = readable();
    Partition partition = seen.partitionFor(object);
    if (partition != null) {
      return partition;
    }
    if (seen.awaits(object)) {
      noteUnavailable(namespace);
      seen = readable();
    }
    if (seen.awaits(object)) {
      throw notSynced(
          " has not synced namespace " + Text.quoted(namespace) + " yet.",
          problems.list().stream()
              .filter(problem -> problem.namespace().equals(Optional.of(namespace))));
    }
    return seen.partitionFor(object);
  }

  /** Tells whether {@link #checkScope} would pass. */
  boolean isInFixedScope(ResourceKey object) {
    Set<String> fixed = visibility.fixed();
    return filter.admits(object.name()) && (fixed == null || fixed.contains(object.namespace()));
  }

  void checkScope(ResourceKey object) {
    if (!filter.admits(object.name())) {
      throw new IllegalArgumentException(
          subject
              + " does not watch the name "
              + Text.quoted(object.name())
              + ". It watches "
              + printable(filter.names())
              + ".");
    }
    checkNamespace(object.namespace());
  }

  void checkNamespace(String namespace) {
    Set<String> fixed = visibility.fixed();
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

  /** Makes the first read quick, if the cache can be read by now. It is no read itself. */
  public void warmUp() {
    Visibility seen = visibility;
    if (seen.synced()) {
      decoder.warmUp(
          () ->
              seen.visible().values().stream()
                  .flatMap(partition -> partition.store().snapshot().stream()));
    }
  }

  List<StoredObject> snapshot(Selection selection, Lens lens) {
    note(selection, lens);
    List<StoredObject> all = new ArrayList<>();
    readable().visible().values().forEach(partition -> all.addAll(partition.store().snapshot()));
    return all;
  }

  private InformerNotSyncedException notSynced(String what, Stream<Problem> causes) {
    List<Problem> all = causes.toList();
    Optional<Problem> cause = all.stream().findFirst();
    if (all.stream().allMatch(problem -> optional && problem.isAbsence())) {
      tracking.noteTooEarly(this);
    }
    return new InformerNotSyncedException(
        subject
            + what
            + " "
            + cause.map(Problem::toString).orElse("Wait for whenSynced() before reading."));
  }

  @Override
  public String toString() {
    return subject;
  }
}
