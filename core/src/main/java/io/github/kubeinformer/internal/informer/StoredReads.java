package io.github.kubeinformer.internal.informer;

import io.github.kubeinformer.Informer;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.resource.LabelSelector;
import io.github.kubeinformer.internal.client.resource.ResourceType;
import io.github.kubeinformer.internal.informer.tracking.Cause;
import io.github.kubeinformer.internal.informer.tracking.DependencyIndex;
import io.github.kubeinformer.internal.informer.tracking.Gap;
import io.github.kubeinformer.internal.informer.tracking.Lens;
import io.github.kubeinformer.internal.informer.tracking.Read;
import io.github.kubeinformer.internal.informer.tracking.ReadSource;
import io.github.kubeinformer.internal.informer.tracking.Selection;
import io.github.kubeinformer.internal.store.Decoder;
import io.github.kubeinformer.internal.store.StoredObject;
import io.github.kubeinformer.internal.support.Stages;
import io.github.kubeinformer.internal.support.Text;
import io.github.kubeinformer.internal.support.Timer;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An informer's objects as they are stored, for the engine's own use. Thread-safe.
 *
 * @param <T> the bound type
 */
public final class StoredReads<T> {
  private static final Duration WITHOUT_LIMIT = Duration.ofDays(3650);
  private static final Duration BEFORE_ASKING = Duration.ofSeconds(30);

  private final Cache<T> cache;
  private final InformerLifecycle lifecycle;
  private final Timer timer;

  StoredReads(Cache<T> cache, InformerLifecycle lifecycle, Timer timer) {
    this.timer = timer;
    this.cache = cache;
    this.lifecycle = lifecycle;
  }

  public Decoder<T> decoder() {
    return cache.decoder();
  }

  /** Reads as {@link Informer#get} does, and so is tracked. */
  public Optional<StoredObject> get(ResourceKey key) {
    cache.note(key, Lens.OBJECTS);
    Partition partition = cache.partitionFor(key);
    return Optional.ofNullable(partition == null ? null : partition.store().get(key));
  }

  /** Reads as {@link Informer#byIndex} does. */
  public List<StoredObject> byIndex(String index, String value) {
    return cache.indexes().byIndex(index, value, Lens.OBJECTS, partition -> partition.store()::get);
  }

  /** Reads by an index of the engine's own, and so is tracked. */
  public List<StoredObject> byIndex(Selection.Indexer index, String value) {
    return cache.indexes().byIndex(index, value);
  }

  /** Returns what a run is told that it reads from, when it reads this informer. */
  public ReadSource source() {
    return cache;
  }

  /** Says why some of its objects may be missing or old. */
  public Optional<Gap> gap() {
    return cache.gapIn(new Read(Selection.ALL, Lens.KEYS));
  }

  /** Tells whether the partition of a key has been filled, so that a read gives an answer. */
  public boolean isFilled(ResourceKey key) {
    return cache.visibility().partitionFor(key) != null;
  }

  /** Tells whether that partition also follows the server, for all that is known. */
  public boolean isFollowing(ResourceKey key) {
    return isFilled(key) && cache.gapIn(new Read(new Selection.Key(key), Lens.KEYS)).isEmpty();
  }

  /**
   * Returns the only namespaces that it can have, or null if it has all or a selector picks them.
   */
  public @Nullable Set<String> fixedNamespaces() {
    return cache.visibility().fixed();
  }

  /** Tells whether {@link #namespaces} are all that there are, since their watch is in order. */
  public boolean knowsNamespaces() {
    return cache.visibility().synced() && !cache.gaps().mayLackNamespace();
  }

  /** Tells whether the server does not serve the resource. */
  public boolean isAbsent() {
    return cache.gaps().isAbsenceCertain();
  }

  /** Returns the namespaces that are in scope now. */
  public Set<String> namespaces() {
    return cache.visibility().inScope().keySet().stream()
        .map(Partition::namespaceOf)
        .collect(Collectors.toSet());
  }

  /** Reads as {@link Informer#list(String)} does. */
  public Stream<StoredObject> select(String labelSelector) {
    return cache.indexes().select(LabelSelector.parse(labelSelector));
  }

  /** Reads what is visible now, untracked, and never throws. */
  public Optional<StoredObject> peek(ResourceKey key) {
    return cache.find(key);
  }

  /** Returns null until the resource has been found, which a run then depends on. */
  public @Nullable ResourceType type() {
    if (lifecycle.type() == null) {
      cache.noteUnavailable("");
    }
    return lifecycle.type();
  }

  /**
   * Tells whether a key is in scope. If a selector might yet pick its namespace, a run depends on
   * that.
   */
  public boolean covers(ResourceKey key) {
    if (!lifecycle.covers(key) && cache.visibility().fixed() == null) {
      cache.noteUnavailable(cache.visibility().synced() ? key.namespace() : "");
    }
    return lifecycle.covers(key);
  }

  /**
   * Completes, perhaps under a store's lock, once what is cached under a key passes a quick test.
   */
  public CompletableFuture<Void> when(
      ResourceKey key, Predicate<Optional<StoredObject>> test, Duration timeout) {
    CompletableFuture<Void> passed =
        lifecycle.stage(timeout, "has not seen the change to " + Text.quoted(key));
    DependencyIndex.Dependent check =
        cause -> {
          if (cache.isAvailable(key) && test.test(peek(key))) {
            passed.complete(null);
          }
        };
    Stream.of(
            new Selection.Key(key),
            new Selection.Unavailable(""),
            new Selection.Unavailable(key.namespace()))
        .map(selection -> cache.dependents().add(new Read(selection, Lens.OBJECTS), check))
        .forEach(dependency -> Stages.onDone(passed, failure -> dependency.remove(check)));
    check.changed(Cause.of("The wait", "began"));
    return passed;
  }

  /** Completes, however long that takes, when the cache has a version that the server has given. */
  public CompletableFuture<Void> untilSeen(ResourceKey key, long version) {
    return orCaughtUp(key, lifecycle.whenSeen(key, version, WITHOUT_LIMIT));
  }

  /** Completes, however long that takes, when the cache has lost an object that has left it. */
  public CompletableFuture<Void> untilGone(ResourceKey key, String uid) {
    return orCaughtUp(
        key,
        when(key, cached -> cached.filter(object -> object.hasUid(uid)).isEmpty(), WITHOUT_LIMIT));
  }

  /**
   * The event that a wait is for may never come, as after a restore of etcd. So after a while the
   * watch is asked to prove that it has caught up, which ends the wait as well.
   */
  private CompletableFuture<Void> orCaughtUp(ResourceKey key, CompletableFuture<Void> wait) {
    Timer.Alarm alarm =
        timer.after(
            BEFORE_ASKING,
            () -> {
              Partition partition = cache.visibility().partitionFor(key);
              if (partition == null) {
                wait.complete(null);
              } else {
                Stages.onDone(partition.watch().catchUp(), failure -> wait.complete(null));
              }
            });
    Stages.onDone(wait, failure -> alarm.cancel());
    return wait;
  }

  /** Returns once all listeners have heard of what can be read under a key. Hold no lock. */
  public void awaitListeners(ResourceKey key) {
    Partition partition = cache.visibility().partitionFor(key);
    if (partition != null) {
      partition.store().consistently(() -> key);
    }
  }
}
