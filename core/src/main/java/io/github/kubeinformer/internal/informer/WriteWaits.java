package io.github.kubeinformer.internal.informer;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.ObjectMeta;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.resource.LabelSelector;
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
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;

/** One informer's waits until its cache shows a write that the user has made. Thread-safe. */
final class WriteWaits {
  /** The time for an event to come by itself, since a catch-up costs a few requests. */
  private static final Duration BEFORE_ASKING = Duration.ofMillis(500);

  private final Definition.Filter filter;
  private final Cache<?> cache;
  private final InformerLifecycle lifecycle;
  private final StoredReads<?> stored;
  private final Threads threads;

  WriteWaits(
      Definition.Filter filter,
      Cache<?> cache,
      InformerLifecycle lifecycle,
      StoredReads<?> stored,
      Threads threads) {
    this.filter = filter;
    this.cache = cache;
    this.lifecycle = lifecycle;
    this.stored = stored;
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
            onceReadable(
                () -> partitionOf(key).ifPresent(partition -> endByCatchingUp(partition, seen)));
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

  /** An object that is not cached may still be on its way, so its version has to come first. */
  private CompletableFuture<Void> whenGone(
      ResourceKey key, String uid, long version, Duration timeout) {
    CompletableFuture<Void> arrived = new CompletableFuture<>();
    onceReadable(
        () ->
            partitionOf(key)
                .ifPresentOrElse(
                    partition -> {
                      partition.watch().versions().await(version, arrived);
                      endByCatchingUp(partition, arrived);
                    },
                    () -> arrived.complete(null)));
    BooleanSupplier isGone =
        () ->
            arrived.isDone()
                && cache.isAvailable(key)
                && stored.peek(key).filter(object -> object.hasUid(uid)).isEmpty();
    CompletableFuture<Void> gone = stored.when(key, cached -> isGone.getAsBoolean(), timeout);
    // It arrives under a lock that must stay the last one taken.
    Stages.onDone(
        arrived,
        failure ->
            threads
                .engine()
                .execute(
                    () -> {
                      if (isGone.getAsBoolean()) {
                        gone.complete(null);
                      }
                    }));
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
  private void endByCatchingUp(Partition partition, CompletableFuture<Void> wait) {
    if (!wait.isDone()) {
      Timer.Alarm alarm =
          threads
              .timer()
              .after(
                  BEFORE_ASKING,
                  () -> Stages.onDone(partition.watch().catchUp(), failure -> wait.complete(null)));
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

  /** An optional resource that is absent has none. */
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
