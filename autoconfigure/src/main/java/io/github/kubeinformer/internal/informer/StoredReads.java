package io.github.kubeinformer.internal.informer;

import io.github.kubeinformer.Informer;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.concurrent.Stages;
import io.github.kubeinformer.internal.resource.LabelSelector;
import io.github.kubeinformer.internal.resource.ResourceType;
import io.github.kubeinformer.internal.store.Decoder;
import io.github.kubeinformer.internal.store.StoredObject;
import io.github.kubeinformer.internal.text.Text;
import io.github.kubeinformer.internal.tracking.Cause;
import io.github.kubeinformer.internal.tracking.Dependents;
import io.github.kubeinformer.internal.tracking.Lens;
import io.github.kubeinformer.internal.tracking.Read;
import io.github.kubeinformer.internal.tracking.Selection;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * An informer's objects as they are stored, for the engine's own use. Thread-safe.
 *
 * @param <T> the bound type
 */
public final class StoredReads<T> {
  private final Cache<T> cache;
  private final InformerLifecycle lifecycle;

  StoredReads(Cache<T> cache, InformerLifecycle lifecycle) {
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

  /** Reads as {@link Informer#list(String)} does. */
  public Stream<StoredObject> select(String labelSelector) {
    return cache.indexes().select(LabelSelector.parse(labelSelector));
  }

  /** Reads what is visible now, untracked, and never throws. */
  public Optional<StoredObject> peek(ResourceKey key) {
    return Optional.ofNullable(cache.visibility().partitionFor(key))
        .map(partition -> partition.store().get(key));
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
    Dependents.Dependent check =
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

  /** Completes when no object with this UID is cached under the key. */
  public CompletableFuture<Void> whenGone(ResourceKey key, String uid, Duration timeout) {
    return when(key, cached -> cached.filter(object -> object.hasUid(uid)).isEmpty(), timeout);
  }

  /** Returns once all listeners have heard of what can be read under a key. Hold no lock. */
  public void awaitListeners(ResourceKey key) {
    Partition partition = cache.visibility().partitionFor(key);
    if (partition != null) {
      partition.store().consistently(() -> key);
    }
  }
}
