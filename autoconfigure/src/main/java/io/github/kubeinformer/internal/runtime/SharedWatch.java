package io.github.kubeinformer.internal.runtime;

import io.github.kubeinformer.internal.concurrent.Stages;
import io.github.kubeinformer.internal.concurrent.Threads;
import io.github.kubeinformer.internal.store.Store;
import io.github.kubeinformer.internal.watch.ApiServer;
import io.github.kubeinformer.internal.watch.Condition;
import io.github.kubeinformer.internal.watch.Sink;
import io.github.kubeinformer.internal.watch.Target;
import io.github.kubeinformer.internal.watch.WatchLoop;
import io.github.kubeinformer.internal.wire.ScannedObject;
import java.util.ArrayList;
import java.util.List;
import java.util.NavigableMap;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;

/** One watch and its one copy of the objects, for however many informers. */
final class SharedWatch implements Sink {

  final Target target;
  final Store store;
  final WatchLoop loop;

  /** What each user does when the condition changes. Guarded by the engine's lock. */
  final List<Runnable> users = new ArrayList<>(1);

  private final Object engineLock;

  private volatile Condition condition = Condition.NEW;

  // Guarded by this.
  private final NavigableMap<Long, List<CompletableFuture<Void>>> awaited = new TreeMap<>();
  private long reached = -1;

  SharedWatch(ApiServer server, Target target, Threads threads, Object engineLock) {
    this.target = target;
    this.engineLock = engineLock;
    this.store =
        new Store(target.type().group().isEmpty() && target.type().plural().equals("secrets"));

    this.loop = new WatchLoop(server, target, this, threads);
  }

  Condition condition() {
    return condition;
  }

  synchronized boolean hasReached(long version) {
    return version <= reached;
  }

  /** Completes the future once everything up to the version is applied. */
  synchronized void await(long version, CompletableFuture<Void> seen) {
    if (version <= reached) {
      seen.complete(null);
    } else {
      awaited.computeIfAbsent(version, none -> new ArrayList<>(1)).add(seen);
      Stages.onDone(seen, failure -> forget(version));
    }
  }

  private synchronized void forget(long version) {
    awaited.computeIfPresent(
        version,
        (same, waiters) ->
            waiters.removeIf(CompletableFuture::isDone) && waiters.isEmpty() ? null : waiters);
  }

  @Override
  public synchronized void reached(String version, boolean byList) {
    long number = ScannedObject.number(version);
    reached = byList ? number : Math.max(reached, number);
    while (!awaited.isEmpty() && awaited.firstKey() <= reached) {
      awaited.pollFirstEntry().getValue().forEach(seen -> seen.complete(null));
    }
  }

  @Override
  public Staging stage() {
    return store.stage();
  }

  @Override
  public void put(ScannedObject object) {
    store.put(object);
  }

  @Override
  public void remove(ScannedObject lastState) {
    store.remove(lastState);
  }

  @Override
  public void conditionChanged(Condition changed) {
    synchronized (engineLock) {
      condition = changed;
      List.copyOf(users).forEach(Runnable::run);
    }
  }
}
