package io.github.kubeinformer.internal.reconcile;

import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.resource.Scope;
import io.github.kubeinformer.internal.delivery.queue.HandlerStats;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.informer.Definition;
import io.github.kubeinformer.internal.informer.InformerSlice;
import io.github.kubeinformer.internal.reconcile.write.Json;
import io.github.kubeinformer.internal.reconcile.write.ServerLists;
import io.github.kubeinformer.internal.store.StoredObject;
import io.github.kubeinformer.internal.support.BackOff;
import io.github.kubeinformer.internal.support.Strand;
import io.github.kubeinformer.internal.support.Threads;
import io.github.kubeinformer.internal.support.Wait;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;

/**
 * Finds the objects that have a reconciler's finalizer, but left its informer's selectors while no
 * replica was there to see it. Thread-safe. Each search blocks a handler thread.
 */
final class UnselectedSearch {

  private static final Duration PATIENCE = Duration.ofSeconds(40);
  private static final BackOff RETRY =
      new BackOff(Duration.ofSeconds(1), Duration.ofMinutes(5), 0.25);

  private final InformerSlice<?> source;
  private final String finalizer;
  private final Threads threads;
  private final HandlerStats stats;
  private final BiConsumer<String, StoredObject> whenFound;

  private final Map<String, Strand> strands = new ConcurrentHashMap<>(2);
  private final Set<String> due = ConcurrentHashMap.newKeySet(2);
  private final Map<String, Wait> problems = new ConcurrentHashMap<>(0);
  private volatile boolean closed;

  /**
   * {@code whenFound} gets a cluster, and each object there that has the finalizer and is not
   * cached.
   */
  UnselectedSearch(
      InformerSlice<?> source,
      String finalizer,
      Threads threads,
      HandlerStats stats,
      BiConsumer<String, StoredObject> whenFound) {
    this.source = source;
    this.finalizer = finalizer;
    this.threads = threads;
    this.stats = stats;
    this.whenFound = whenFound;
  }

  /** Tells whether an object can leave an informer other than by its deletion. */
  static boolean isNeededFor(Definition informer) {
    return !informer.filter().labelSelector().isEmpty()
        || !informer.filter().fieldSelector().isEmpty()
        || informer.coverage().scope() instanceof Scope.Selected;
  }

  void searchAll() {
    source.members().forEach(member -> searchSoon(member.id().cluster(), 0));
  }

  void searchIfNew(String cluster) {
    if (!strands.containsKey(cluster)) {
      searchSoon(cluster, 0);
    }
  }

  void forget(String cluster) {
    strands.remove(cluster);
    problems.remove(cluster);
  }

  List<Wait> problems() {
    return List.copyOf(problems.values());
  }

  void close() {
    closed = true;
  }

  private void searchSoon(String cluster, int failures) {
    if (!closed && due.add(cluster)) {
      strands
          .computeIfAbsent(
              cluster, first -> new Strand(threads.handlers(), threads.timer(), () -> {}))
          .execute(() -> search(cluster, failures));
    }
  }

  private void search(String cluster, int failures) {
    due.remove(cluster);
    CachedInformer<?> informer = source.member(cluster).orElse(null);
    if (closed || informer == null) {
      forget(cluster);
      return;
    }
    List<RuntimeException> failed =
        new ServerLists(informer, request -> informer.cluster().server().call(request, PATIENCE))
            .forEachAnywhere(
                object -> {
                  ResourceKey key = Json.key(object);
                  if (Json.finalizers(object).contains(finalizer)
                      && informer.cache().find(key).isEmpty()) {
                    whenFound.accept(
                        cluster, StoredObject.named(key, Json.metadata(object, "uid")));
                  }
                });
    if (failed.isEmpty()) {
      problems.remove(cluster);
      return;
    }
    String problem =
        "Objects that left the selectors while no replica ran are not cleaned up yet. "
            + failed.get(0).getMessage()
            + " Finding them needs the right to list without the selectors.";
    if (problems.putIfAbsent(cluster, new Wait(Wait.For.SERVER, problem, threads.timer().now()))
        == null) {
      stats.heldBack(problem);
    }
    threads.timer().after(RETRY.after(failures + 1), () -> searchSoon(cluster, failures + 1));
  }
}
