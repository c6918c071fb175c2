package io.github.kubeinformer.internal.informer;

import io.github.kubeinformer.HandlerStatus;
import io.github.kubeinformer.InformerProblem;
import io.github.kubeinformer.InformerState;
import io.github.kubeinformer.InformerStatus;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.resource.InformerId;
import io.github.kubeinformer.internal.client.resource.ResourceType;
import io.github.kubeinformer.internal.client.resource.Scope;
import io.github.kubeinformer.internal.client.resource.Target;
import io.github.kubeinformer.internal.delivery.Handler;
import io.github.kubeinformer.internal.delivery.Handlers;
import io.github.kubeinformer.internal.delivery.PartitionId;
import io.github.kubeinformer.internal.delivery.queue.WorkQueue;
import io.github.kubeinformer.internal.store.Store;
import io.github.kubeinformer.internal.support.OpenStages;
import io.github.kubeinformer.internal.support.Stages;
import io.github.kubeinformer.internal.support.Threads;
import io.github.kubeinformer.internal.support.Timer;
import io.github.kubeinformer.internal.watch.Cluster;
import io.github.kubeinformer.internal.watch.SharedWatch;
import java.time.Duration;
import java.time.Instant;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The life of one informer, from its start to its close: it keeps its partitions, its cache's view
 * of them, its state and its handlers in step. Thread-safe. Reads and events never take its lock.
 */
public final class InformerLifecycle {
  private record Snapshot(
      String name,
      String cluster,
      InformerState state,
      Instant since,
      Optional<Instant> lastContact,
      List<InformerProblem> problems,
      int objectCount,
      Map<ResourceKey, String> misfits,
      Map<ResourceKey, String> projectionFailures,
      List<HandlerStatus> handlers)
      implements InformerStatus {}

  private final InformerId id;
  private final Definition definition;
  private final Cluster cluster;
  private final Cache<?> cache;
  private final Handlers handlers;
  private final Threads threads;
  private final InformerObserver observer;
  private final Instant created;
  private final OpenStages stages = new OpenStages();

  /** Written under this object's lock. */
  private volatile @Nullable ResourceType type;

  // Guarded by this.
  private final Partitions partitions;
  private final ScopeTracker scope;
  private final StateTracker states;
  private final ReadinessGate readiness;
  private CompletableFuture<Void> readable = new CompletableFuture<>();
  private boolean started;
  private boolean everReadable;
  private boolean absenceWasCertain;

  InformerLifecycle(
      InformerId id,
      Definition definition,
      Cluster cluster,
      Cache<?> cache,
      Handlers handlers,
      Threads threads,
      InformerObserver observer) {
    this.id = id;
    this.definition = definition;
    this.cluster = cluster;
    this.cache = cache;
    this.handlers = handlers;
    this.threads = threads;
    this.observer = observer;
    this.type = definition.resource().type();
    this.created = threads.timer().now();
    boolean optional = definition.coverage().optional();
    Problems problems = cache.problems();
    this.partitions = new Partitions(definition, cluster.name(), problems, this::newPartition);
    this.scope =
        new ScopeTracker(definition, cluster, threads, partitions, problems, this::refresh);
    this.states = new StateTracker(id, optional, problems, threads.timer(), observer::stateChanged);
    this.readiness = new ReadinessGate(definition.readiness(), handlers);
  }

  /** Starts, if it has not yet, and notices whether its cluster's watches are paused. */
  public synchronized void start() {
    started = true;
    refresh();
  }

  /** Brings everything up to date with what has changed since the last time. */
  public synchronized void refresh() {
    if (!started || cache.isClosed()) {
      return;
    }
    Visibility before = cache.visibility();
    Visibility seen = partitions.arrange(scope.refresh());
    type = scope.type();
    cache.show(seen);
    InformerState stateBefore = states.state();
    states.update(seen, cluster.watches().isPaused());
    // Those that go come first, as their objects may be in one that comes.
    Set<String> touched = partitions.takeTouched();
    touched.stream()
        .filter(key -> !seen.visible().containsKey(key))
        .forEach(key -> show(key, null));
    touched.stream()
        .map(seen.visible()::get)
        .filter(Objects::nonNull)
        .forEach(partition -> show(partition.key(), partition.store()));
    tellDependents(before, seen, touched, stateBefore);
    boolean isReadable = cache.isReadable(seen);
    if (isReadable && !everReadable) {
      everReadable = true;
      observer.becameReadable(id.name());
    } else if (!everReadable
        && !cache.problems().isEmpty()
        && !(definition.coverage().optional() && cache.problems().areOnlyOfAbsence())) {
      observer.failedToSync();
    }
    handlers.setState(seen.synced(), everReadable);
    if (isReadable) {
      readable.complete(null);
    } else if (readable.isDone()) {
      readable = new CompletableFuture<>();
    }
  }

  private void show(String partition, @Nullable Store store) {
    PartitionId origin = new PartitionId(cluster.name(), partition);
    handlers.show(origin, store);
    observer.shown(origin, store);
  }

  /**
   * Those who could not read are told when they can, or when that is for another reason. So are
   * those who asked for the state.
   */
  private void tellDependents(
      Visibility before, Visibility seen, Set<String> touched, InformerState stateBefore) {
    if (stateBefore != states.state()
        || before.synced() != seen.synced()
        || before.absent() != seen.absent()
        || before.behind().isEmpty() != seen.behind().isEmpty()
        || absenceWasCertain != cache.gaps().isAbsenceCertain()) {
      cache.dependents().availabilityChanged("", "became " + states.state());
    }
    absenceWasCertain = cache.gaps().isAbsenceCertain();
    touched.stream()
        .filter(key -> seen.visible().containsKey(key) || !seen.inScope().containsKey(key))
        .map(Partition::namespaceOf)
        .filter(key -> !key.isEmpty())
        .forEach(
            key -> cache.dependents().availabilityChanged(key, "has settled namespace " + key));
  }

  /** Returns the queues of the handlers that this has ended. */
  public synchronized List<WorkQueue<?>> close() {
    cache.close();
    List<WorkQueue<?>> ended = handlers.close();
    readable.completeExceptionally(cache.closedException());
    stages.settle(cache.closedException());
    partitions.close();
    scope.close();
    states.update(Visibility.NONE, true);
    cache.dependents().informerClosed();
    return ended;
  }

  /** Tells whether this informer keeps the application out of service. */
  public synchronized boolean holdsReadiness() {
    return readiness.holds(everReadable, cache.visibility().synced(), isStaleTooLong());
  }

  synchronized boolean isStaleTooLong() {
    return states.isStaleFor(definition.staleAfter());
  }

  /** Returns null until the resource has been found. */
  public @Nullable ResourceType type() {
    return type;
  }

  /** Tells whether it watches a key, or will as soon as it can. Takes no lock. */
  boolean covers(ResourceKey key) {
    Visibility seen = cache.visibility();
    return seen.fixed() != null
        ? seen.fixed().contains(key.namespace()) && definition.filter().admits(key.name())
        : seen.inScopeFor(key) != null;
  }

  /** Returns the watches that it uses, that of its namespaces last. */
  public synchronized List<SharedWatch> watches() {
    return Stream.concat(watchesOfObjects().stream(), scope.namespaceWatch().stream()).toList();
  }

  /** Returns the watches that it uses, but for that of its namespaces. */
  public synchronized List<SharedWatch> watchesOfObjects() {
    return partitions.current().stream()
        .sorted(Comparator.comparing(Partition::key))
        .map(Partition::watch)
        .toList();
  }

  /** Cuts every wait before a request short. */
  public synchronized void hurry() {
    watches().forEach(SharedWatch::hurry);
    scope.hurry();
  }

  public synchronized InformerFigures figures() {
    Visibility seen = cache.visibility();
    return new InformerFigures(
        states.state(),
        seen.objectCount(),
        seen.visible().values().stream().mapToLong(partition -> partition.store().bytes()).sum(),
        cache.misfits().size(),
        Duration.between(lastContact().orElse(created), threads.timer().now()),
        partitions.traffic());
  }

  synchronized InformerStatus status() {
    return new Snapshot(
        id.name(),
        id.cluster(),
        states.state(),
        states.since(),
        lastContact(),
        List.copyOf(cache.problems().list()),
        cache.visibility().objectCount(),
        cache.misfits(),
        cache.projectionFailures(),
        handlers.list().stream().map(Handler::status).toList());
  }

  synchronized List<Partition> partitions() {
    return partitions.all();
  }

  /** Completes, under this informer's lock, when reads no longer throw. */
  synchronized CompletableFuture<Void> whenReadable() {
    cache.checkOpen();
    if (!started) {
      start();
    }
    return readable;
  }

  synchronized CompletableFuture<Void> relist() {
    CompletableFuture<Void> synced = whenReadable();
    CompletableFuture<Void> done = stages.open();
    Visibility seen = cache.visibility();
    // Before the sync, one with a problem is listed every few seconds anyway.
    Stream<Partition> listed =
        seen.synced()
            ? seen.visible().values().stream()
            : partitions.current().stream()
                .filter(partition -> partition.watch().condition().problem() == null);
    Stages.onDone(
        Stages.all(Stream.concat(Stream.of(synced), listed.map(Partition::relist))),
        failure -> Stages.settle(done, failure));
    return done;
  }

  /** Returns a future that fails at the timeout, or when the informer is closed. */
  CompletableFuture<Void> stage(Duration timeout, String shortcoming) {
    CompletableFuture<Void> stage = stages.open();
    Timer.Alarm alarm =
        threads
            .timer()
            .after(
                timeout,
                () ->
                    stage.completeExceptionally(
                        new TimeoutException(
                            "%s %s after %s.".formatted(id, shortcoming, timeout))));
    Stages.onDone(stage, failure -> alarm.cancel());
    if (cache.isClosed()) {
      stage.completeExceptionally(cache.closedException());
    }
    return stage;
  }

  /** Completes once the partition of this key has applied everything up to the version. */
  public synchronized CompletableFuture<Void> whenSeen(
      ResourceKey key, long version, Duration timeout) {
    CompletableFuture<Void> seen = stage(timeout, "has not reached version " + version);
    Stages.onDone(
        whenReadable(),
        failure -> {
          if (failure == null) {
            awaitVersion(key, version, seen);
          }
        });
    return seen;
  }

  private void awaitVersion(ResourceKey key, long version, CompletableFuture<Void> seen) {
    partitions
        .covering(key)
        .ifPresentOrElse(
            partition -> partition.watch().versions().await(version, seen),
            () ->
                seen.completeExceptionally(
                    cache.outOfScope(key.namespace(), "See its status for what it watches.")));
  }

  private Partition newPartition(String key, Target target) {
    boolean selected =
        definition.coverage().scope() instanceof Scope.Selected && !target.namespace().isEmpty();
    Partition partition = new Partition(key, cluster.watches(), target, selected, this::changed);
    threads.engine().execute(() -> cache.derive(partition));
    if (!definition.relist().isZero()) {
      partition.relistEvery(definition.relist(), threads.timer());
    }
    return partition;
  }

  private synchronized void changed(Partition partition) {
    partitions.examine(partition);
    refresh();
  }

  private Optional<Instant> lastContact() {
    return watches().stream()
        .flatMap(watch -> watch.lastContact().stream())
        .min(Comparator.naturalOrder());
  }
}
