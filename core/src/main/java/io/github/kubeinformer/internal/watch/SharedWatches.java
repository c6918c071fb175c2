package io.github.kubeinformer.internal.watch;

import io.github.kubeinformer.internal.client.resource.ResourceName;
import io.github.kubeinformer.internal.client.resource.ResourceType;
import io.github.kubeinformer.internal.client.resource.Target;
import io.github.kubeinformer.internal.support.Stages;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * The open watches of one cluster, one for each target, counted by their users. Confined to the
 * control lock.
 */
public final class SharedWatches {
  private final Function<Target, SharedWatch> factory;

  private final Map<ResourceType, Map<Target, SharedWatch>> open = new HashMap<>();
  private volatile boolean paused;

  SharedWatches(Function<Target, SharedWatch> factory) {
    this.factory = factory;
  }

  /** The user runs, with no lock held, whenever the watch's condition has changed. */
  public SharedWatch acquire(Target target, Runnable user) {
    Map<Target, SharedWatch> ofType = open.computeIfAbsent(target.type(), none -> new HashMap<>(2));
    boolean isNew = !ofType.containsKey(target);
    SharedWatch watch = ofType.computeIfAbsent(target, factory);
    watch.add(user);
    if (isNew && !paused) {
      watch.start();
    }
    return watch;
  }

  public void release(SharedWatch watch, Runnable user) {
    if (watch.remove(user)) {
      open.computeIfPresent(
          watch.target().type(),
          (type, ofType) ->
              ofType.remove(watch.target(), watch) && ofType.isEmpty() ? null : ofType);
      watch.close();
    }
  }

  /** Returns a type of this name that some watch has found served, which saves a discovery. */
  public Optional<ResourceType> served(ResourceName name) {
    return open.entrySet().stream()
        .filter(ofType -> name.matches(ofType.getKey()))
        .filter(
            ofType ->
                ofType.getValue().values().stream()
                    .anyMatch(watch -> watch.condition().hasContent()))
        .map(Map.Entry::getKey)
        .findAny();
  }

  public boolean isPaused() {
    return paused;
  }

  /** Completes when all have hung up. */
  public CompletableFuture<Void> pause() {
    paused = true;
    return Stages.all(all().map(SharedWatch::stop));
  }

  public void resume() {
    if (paused) {
      paused = false;
      all().forEach(SharedWatch::start);
    }
  }

  private Stream<SharedWatch> all() {
    return open.values().stream().flatMap(ofType -> ofType.values().stream());
  }
}
