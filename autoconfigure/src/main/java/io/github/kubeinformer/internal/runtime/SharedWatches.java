package io.github.kubeinformer.internal.runtime;

import io.github.kubeinformer.internal.concurrent.Stages;
import io.github.kubeinformer.internal.watch.ResourceName;
import io.github.kubeinformer.internal.watch.ResourceType;
import io.github.kubeinformer.internal.watch.Target;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.function.Function;

/** The open watches, one for each target, counted by their users. Guarded by the engine's lock. */
final class SharedWatches {

  private final Function<Target, SharedWatch> factory;
  private final Map<Target, SharedWatch> open = new HashMap<>();
  private boolean paused;

  SharedWatches(Function<Target, SharedWatch> factory) {
    this.factory = factory;
  }

  /** The user runs, under the engine's lock, whenever the watch's condition changes. */
  SharedWatch acquire(Target target, Runnable user) {
    SharedWatch watch = open.computeIfAbsent(target, factory);
    watch.users.add(user);
    if (!paused) {
      watch.loop.start();
    }
    return watch;
  }

  @SuppressWarnings("FutureReturnValueIgnored") // The client outlives one watch.
  void release(SharedWatch watch, Runnable user) {
    watch.users.remove(user);
    if (watch.users.isEmpty()) {
      open.remove(watch.target);
      watch.loop.stop();
    }
  }

  /** Returns a type of this name that some watch has found served, which saves a discovery. */
  Optional<ResourceType> served(ResourceName name) {
    return open.values().stream()
        .filter(watch -> watch.condition().filled() && !watch.condition().lapsed())
        .map(watch -> watch.target.type())
        .filter(name::matches)
        .findAny();
  }

  boolean isPaused() {
    return paused;
  }

  CompletableFuture<Void> pause() {
    paused = true;
    return Stages.all(open.values().stream().map(watch -> watch.loop.stop()));
  }

  void resume() {
    paused = false;
    open.values().forEach(watch -> watch.loop.start());
  }
}
