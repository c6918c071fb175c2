package io.github.kubeinformer.internal.informer;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.resource.LabelSelector;
import io.github.kubeinformer.internal.informer.tracking.Cause;
import io.github.kubeinformer.internal.informer.tracking.DependencyIndex;
import io.github.kubeinformer.internal.informer.tracking.Lens;
import io.github.kubeinformer.internal.informer.tracking.Read;
import io.github.kubeinformer.internal.informer.tracking.Selection;
import io.github.kubeinformer.internal.store.StoredObject;
import io.github.kubeinformer.internal.support.Stages;
import io.github.kubeinformer.internal.support.Text;
import io.github.kubeinformer.internal.support.Threads;
import io.github.kubeinformer.internal.support.Timer;
import java.time.Duration;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.BooleanSupplier;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/** Waits until one informer's cache shows a write of the user's, or of a run's. Thread-safe. */
public final class WriteWaits {
  /**
   * How long to wait for a write's event before asking the watch to catch up, which costs a few
   * requests.
   */
  private static final Duration BEFORE_ASKING = Duration.ofMillis(500);

  /**
   * The wait is longer for a run's write, which is sure to bring an event unless etcd has been
   * restored.
   */
  private static final Duration BEFORE_ASKING_FOR_A_RUN = Duration.ofSeconds(30);

  private final Definition.Filter filter;
  private final CacheReader<?> cache;
  private final InformerLifecycle lifecycle;

  private final Threads threads;

  WriteWaits(
      Definition.Filter filter,
      CacheReader<?> cache,
      InformerLifecycle lifecycle,
      Threads threads) {
    this.filter = filter;
    this.cache = cache;
    this.lifecycle = lifecycle;

    this.threads = threads;
  }

  /** See {@link Informer#whenSeen}. */
  CompletionStage<Void> whenSeen(HasMetadata written, Duration timeout) {
    ObjectMeta metadata = Objects.requireNonNullElseGet(written.getMetadata(), ObjectMeta::new);
    long version = Text.number(metadata.getResourceVersion());
    return awaiting(
        metadata,
        version < 0
            ? "has no numeric resourceVersion. Pass the server's reply to the write."
            : null,
        key -> {
          CompletableFuture<Void> seen = lifecycle.whenSeen(key, version, timeout);
          if (mayBeUnselected(metadata)) {
            onceReadable(() -> endByCatchingUp(key, seen, BEFORE_ASKING));
          }
          return seen;
        });
  }

  /** See {@link Informer#whenGone}. */
  CompletionStage<Void> whenGone(HasMetadata deleted, Duration timeout) {
    ObjectMeta metadata = Objects.requireNonNullElseGet(deleted.getMetadata(), ObjectMeta::new);
    return awaiting(
        metadata,
        StringUtils.hasText(metadata.getUid())
            ? null
            : "has no UID. Pass the object as it was read.",
        key ->
            whenGone(key, metadata.getUid(), Text.number(metadata.getResourceVersion()), timeout));
  }

  /**
   * Completes, however long that takes, when a filled cache has a version that the server has
   * given. This takes no control lock.
   */
  public CompletableFuture<Void> untilSeen(ResourceKey key, long version) {
    Partition partition = cache.visibility().inScopeFor(key);
    if (partition == null || partition.watch().versions().hasReached(version)) {
      return CompletableFuture.completedFuture(null);
    }
    CompletableFuture<Void> seen = lifecycle.stage();
    partition.watch().versions().await(version, seen);
    endByCatchingUp(key, seen, BEFORE_ASKING_FOR_A_RUN);
    return seen;
  }

  /**
   * Completes, however long that takes, when the cache no longer has the object with this UID, and
   * is past the last version that the object had.
   */
  public CompletableFuture<Void> untilGone(ResourceKey key, String uid, long lastVersion) {
    CompletableFuture<Void> gone = lifecycle.stage();
    CompletableFuture<Void> arrived = untilSeen(key, lastVersion);
    Runnable watch =
        () -> complete(gone, key, cached -> cached.filter(object -> object.hasUid(uid)).isEmpty());
    if (arrived.isDone()) {
      watch.run();
    } else {
      Stages.onDone(arrived, failure -> threads.engine().execute(watch));
      Stages.onDone(gone, failure -> arrived.cancel(false));
    }
    endByCatchingUp(key, gone, BEFORE_ASKING_FOR_A_RUN);
    return gone;
  }

  /**
   * Completes, perhaps under a store's lock, once what is cached under a key passes a quick test.
   */
  public CompletableFuture<Void> when(
      ResourceKey key, Predicate<Optional<StoredObject>> test, Duration timeout) {
    CompletableFuture<Void> passed =
        lifecycle.stage(timeout, "has not seen the change to " + Text.quoted(key));
    complete(passed, key, test);
    return passed;
  }

  private void complete(
      CompletableFuture<Void> passed, ResourceKey key, Predicate<Optional<StoredObject>> test) {
    DependencyIndex.Dependent check =
        cause -> {
          if (cache.isAvailable(key) && test.test(cache.find(key))) {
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
  }

  /**
   * Returns once all listeners have heard of what can be read under a key. Call with no lock held.
   */
  public void awaitListeners(ResourceKey key) {
    Partition partition = cache.visibility().partitionFor(key);
    if (partition != null) {
      partition.store().consistently(() -> key);
    }
  }

  /**
   * An object that is not cached may still be on its way, so the watch must reach its version
   * before its absence counts.
   */
  private CompletableFuture<Void> whenGone(
      ResourceKey key, String uid, long version, Duration timeout) {
    CompletableFuture<Void> arrived = new CompletableFuture<>();
    onceReadable(
        () ->
            partitionOf(key)
                .ifPresentOrElse(
                    partition -> {
                      partition.watch().versions().await(version, arrived);
                      endByCatchingUp(key, arrived, BEFORE_ASKING);
                    },
                    () -> arrived.complete(null)));
    BooleanSupplier isGone =
        () ->
            arrived.isDone()
                && cache.isAvailable(key)
                && cache.find(key).filter(object -> object.hasUid(uid)).isEmpty();
    CompletableFuture<Void> gone = when(key, cached -> isGone.getAsBoolean(), timeout);
    Stages.onDone(
        arrived,
        failure -> {
          if (isGone.getAsBoolean()) {
            gone.complete(null);
          }
        });
    Stages.onDone(gone, failure -> arrived.complete(null));
    return gone;
  }

  /** Only the server knows what a field selector picks. */
  private boolean mayBeUnselected(ObjectMeta written) {
    return !filter.fieldSelector().isEmpty()
        || !LabelSelector.parse(filter.labelSelector())
            .matches(Objects.requireNonNullElse(written.getLabels(), Map.of()));
  }

  /** A write that is not selected brings no event, and the next bookmark may be a minute away. */
  private void endByCatchingUp(ResourceKey key, CompletableFuture<Void> wait, Duration delay) {
    if (!wait.isDone()) {
      Timer.Alarm alarm =
          threads
              .timer()
              .after(
                  delay,
                  () ->
                      partitionOf(key)
                          .ifPresentOrElse(
                              partition -> {
                                CompletableFuture<Void> caughtUp = partition.watch().catchUp();
                                Stages.onDone(caughtUp, failure -> wait.complete(null));
                                Stages.onDone(wait, failure -> caughtUp.cancel(false));
                              },
                              () -> wait.complete(null)));
      Stages.onDone(wait, failure -> alarm.cancel());
    }
  }

  private void onceReadable(Runnable task) {
    Stages.onDone(
        lifecycle.whenReadable(),
        failure -> {
          if (failure == null) {
            task.run();
          }
        });
  }

  /** Returns nothing for an optional resource that is absent. */
  private Optional<Partition> partitionOf(ResourceKey key) {
    return Optional.of(cache.visibility())
        .filter(Visibility::synced)
        .map(seen -> seen.inScopeFor(key));
  }

  /** Begins a wait for an object, unless it has a flaw or is out of scope. */
  @SuppressWarnings("FutureReturnValueIgnored") // Only a started informer knows its scope.
  private CompletionStage<Void> awaiting(
      ObjectMeta object,
      @Nullable String flaw,
      Function<ResourceKey, CompletableFuture<Void>> wait) {
    ResourceKey key =
        new ResourceKey(object.getNamespace(), Objects.requireNonNullElse(object.getName(), ""));
    lifecycle.whenReadable();
    try {
      if (flaw != null) {
        throw new IllegalArgumentException(Text.quoted(object.getName()) + " " + flaw);
      }
      cache.checkScope(key);
    } catch (IllegalArgumentException refusal) {
      return CompletableFuture.failedFuture(refusal);
    }
    CompletableFuture<Void> done = wait.apply(key);
    return done.isCompletedExceptionally() ? done : threads.handOver(done);
  }
}
