package io.github.kubeinformer.internal.informer;

import io.github.kubeinformer.HandlerStatus;
import io.github.kubeinformer.InformerProblem;
import io.github.kubeinformer.InformerState;
import io.github.kubeinformer.InformerStatus;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.resource.InformerId;
import io.github.kubeinformer.internal.client.resource.Scope;
import io.github.kubeinformer.internal.client.resource.Target;
import io.github.kubeinformer.internal.delivery.Handler;
import io.github.kubeinformer.internal.store.ChangeFeed;
import io.github.kubeinformer.internal.store.PartitionId;
import io.github.kubeinformer.internal.store.Store;
import io.github.kubeinformer.internal.support.ControlLock;
import io.github.kubeinformer.internal.support.OpenStages;
import io.github.kubeinformer.internal.support.Stages;
import io.github.kubeinformer.internal.support.Threads;
import io.github.kubeinformer.internal.support.Timer;
import io.github.kubeinformer.internal.support.Wait;
import io.github.kubeinformer.internal.watch.Cluster;
import io.github.kubeinformer.internal.watch.SharedWatch;
import java.time.Duration;
import java.time.Instant;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.TreeMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The life of one informer in one cluster, from its start to its close. It keeps the partitions,
 * what readers see of them, the informer's feed and the state in step. Thread-safe: each public
 * method takes the control lock.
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
      implements InformerStatus {
    /** Most callers never ask, and there may be very many to sort. */
    @Override
    public Map<ResourceKey, String> misfits() {
      return Collections.unmodifiableMap(new TreeMap<>(misfits));
    }

    @Override
    public Map<ResourceKey, String> projectionFailures() {
      return Collections.unmodifiableMap(new TreeMap<>(projectionFailures));
    }
  }

  private final InformerId id;
  private final Definition definition;
  private final Cluster cluster;
  private final CacheReader<?> cache;
  private final SharedInformer<?> informer;
  private final ControlLock control;
  private final Threads threads;

  private final Instant created;
  private final OpenStages stages = new OpenStages();

  // Guarded by the control lock.
  private final Partitions partitions;
  private final ScopeTracker scope;
  private final StateTracker states;
  private final Map<Store.Listener, ChangeFeed.Subscriber<?>> subscribers = new HashMap<>(2);
  private CompletableFuture<Void> readable = new CompletableFuture<>();
  private boolean started;
  private boolean everReadable;
  private boolean failedToSync;
  private boolean absenceWasCertain;
  private boolean wasFailing;

  InformerLifecycle(
      SharedInformer<?> informer, InformerId id, Cluster cluster, CacheReader<?> cache) {
    this.informer = informer;
    this.id = id;
    this.definition = informer.definition();
    this.cluster = cluster;
    this.cache = cache;
    this.threads = informer.context().handlers().threads();
    this.control = threads.control();
    this.created = threads.timer().now();
    boolean optional = definition.coverage().optional();
    Problems problems = cache.problems();
    this.partitions = new Partitions(definition, cluster.name(), problems, this::newPartition);
    this.scope =
        new ScopeTracker(definition, cluster, threads, partitions, problems, this::refresh);
    this.states =
        new StateTracker(
            id, optional, problems, threads.timer(), informer.context().observer()::stateChanged);
  }

  /** Starts the informer in this cluster, or updates its state if it has been started before. */
  public void start() {
    control.run(
        () -> {
          started = true;
          refresh();
        });
  }

  /** Starts the informer in this cluster, unless it has been started. */
  void startOnce() {
    control.run(
        () -> {
          if (!started) {
            start();
          }
        });
  }

  /** Brings the partitions, the feed and the state up to date with the watches. */
  public void refresh() {
    control.run(this::update);
  }

  private void update() {
    if (!started || cache.isClosed()) {
      return;
    }
    Visibility before = cache.visibility();
    Visibility seen = partitions.arrange(scope.refresh());
    cache.show(scope.type(), seen);
    InformerState stateBefore = states.state();
    states.update(seen, cluster.watches().isPaused());
    // Hide partitions before showing any, since a new partition may hold the same objects.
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
    boolean fails =
        !everReadable
            && !cache.problems().isEmpty()
            && !(definition.coverage().optional() && cache.problems().areOnlyOfAbsence());
    if (before.synced() != seen.synced()
        || (isReadable && !everReadable)
        || (fails && !failedToSync)) {
      everReadable |= isReadable;
      failedToSync |= fails;
      informer.memberChanged(cluster.name());
    }
    if (isReadable) {
      readable.complete(null);
    } else if (readable.isDone()) {
      readable = new CompletableFuture<>();
    }
  }

  private void show(String partition, @Nullable Store store) {
    informer.feed().show(new PartitionId(cluster.name(), partition), store);
  }

  /**
   * Tells the runs that found the informer unavailable, or asked for its status, when its
   * availability or state has changed.
   */
  private void tellDependents(
      Visibility before, Visibility seen, Set<String> touched, InformerState stateBefore) {
    if (stateBefore != states.state()
        || before.synced() != seen.synced()
        || before.absent() != seen.absent()
        || before.behind().isEmpty() != seen.behind().isEmpty()
        || wasFailing != isFailing()
        || absenceWasCertain != cache.gaps().isAbsenceCertain()) {
      cache.dependents().availabilityChanged("", "became " + states.state());
    }
    absenceWasCertain = cache.gaps().isAbsenceCertain();
    wasFailing = isFailing();
    touched.stream()
        .filter(key -> !seen.isOnItsWay(key))
        .map(Partition::namespaceOf)
        .filter(key -> !key.isEmpty())
        .forEach(
            key -> cache.dependents().availabilityChanged(key, "has settled namespace " + key));
  }

  /**
   * Subscribes a listener to this cluster's later changes. A second call for the same listener does
   * nothing.
   */
  public void subscribe(Store.Listener listener) {
    control.run(
        () -> {
          if (!cache.isClosed()) {
            subscribers.computeIfAbsent(
                listener, first -> informer.feed().subscribeFromNow(cluster.name(), listener));
          }
        });
  }

  /** Call under the control lock. */
  void close() {
    cache.close();
    subscribers.values().forEach(ChangeFeed.Subscriber::close);
    Stages.failIfOpen(readable, cache::closedException);
    stages.settle(cache.closedException());
    partitions.close();
    scope.close();
    states.update(Visibility.NONE, true);
    cache.dependents().informerClosed();
  }

  /** Call under the control lock. */
  boolean hasBeenReadable() {
    return everReadable;
  }

  /**
   * Tells whether the cache had a problem before it was first readable. Call under the control
   * lock.
   */
  boolean hasFailedToSync() {
    return failedToSync;
  }

  /** Call under the control lock. */
  boolean isStaleTooLong() {
    return states.isStaleFor(definition.staleAfter());
  }

  /** Returns the watches of the informer's objects, followed by its watch of namespaces, if any. */
  public List<SharedWatch> watches() {
    return control.get(
        () -> Stream.concat(watchesOfObjects().stream(), scope.namespaceWatch().stream()).toList());
  }

  Optional<SharedWatch> namespaceWatch() {
    return control.get(scope::namespaceWatch);
  }

  /** Returns the watches of the informer's objects. */
  public List<SharedWatch> watchesOfObjects() {
    return control.get(
        () ->
            partitions.current().stream()
                .sorted(Comparator.comparing(Partition::key))
                .map(Partition::watch)
                .toList());
  }

  /**
   * Tells whether the cache has a problem other than an optional resource's absence. Takes no lock.
   */
  public boolean isFailing() {
    return definition.coverage().optional()
        ? !cache.problems().areOnlyOfAbsence()
        : !cache.problems().isEmpty();
  }

  /** Tells whether reads would not throw. Takes no lock. */
  public boolean isReadable() {
    return cache.isReadable(cache.visibility());
  }

  /** Says which of the handlers' calls wait for this cache. Takes no lock. */
  Stream<Wait> waits(boolean withThoseBehind) {
    if (!isReadable()) {
      return Stream.of(
          new Wait(Wait.For.CACHE, id + " has not synced, so its calls wait.", created));
    }
    return cache.visibility().behind().stream()
        .filter(any -> withThoseBehind)
        .flatMap(partition -> partition.watch().lag().stream());
  }

  /** Ends every back-off, so that the watches and discovery send their next requests now. */
  public void hurry() {
    control.run(
        () -> {
          watches().forEach(SharedWatch::hurry);
          scope.hurry();
        });
  }

  /** Returns the misfits' keys in no order. Takes no lock, since it looks at each of them. */
  public Set<ResourceKey> misfitKeys() {
    return cache.misfits().keySet();
  }

  /** Takes no lock, for the same reason. */
  public int countProjectionFailures() {
    return cache.indexes().projectionFailures().size();
  }

  public InformerFigures figures() {

    return control.get(
        () -> {
          Visibility seen = cache.visibility();
          return new InformerFigures(
              states.state(),
              seen.objectCount(),
              seen.visible().values().stream()
                  .mapToLong(partition -> partition.store().bytes())
                  .sum(),
              Duration.between(lastContact().orElse(created), threads.timer().now()),
              partitions.traffic());
        });
  }

  InformerStatus status() {
    // A handler's own lock can be held for long, so it is not waited for under the control lock.
    List<HandlerStatus> handlers =
        informer.handlers().of(id).stream().map(Handler::status).toList();
    Map<ResourceKey, String> misfits = cache.misfits();
    Map<ResourceKey, String> projectionFailures = cache.indexes().projectionFailures();
    return control.get(
        () ->
            new Snapshot(
                id.name(),
                id.cluster(),
                states.state(),
                states.since(),
                lastContact(),
                List.copyOf(cache.problems().list()),
                cache.visibility().objectCount(),
                misfits,
                projectionFailures,
                handlers));
  }

  List<Partition> partitions() {
    return control.get(() -> partitions.all());
  }

  /** Completes, under the control lock, when reads no longer throw. */
  CompletableFuture<Void> whenReadable() {
    return control.get(
        () -> {
          cache.checkOpen();
          startOnce();
          return readable;
        });
  }

  CompletableFuture<Void> relist() {
    return control.get(
        () -> {
          CompletableFuture<Void> synced = whenReadable();
          CompletableFuture<Void> done = stages.open();
          Visibility seen = cache.visibility();
          // Before the sync, a partition with a problem is listed every few seconds anyway.
          Stream<Partition> listed =
              seen.synced()
                  ? seen.visible().values().stream()
                  : partitions.current().stream()
                      .filter(partition -> partition.watch().condition().problem() == null);
          Stages.onDone(
              Stages.all(Stream.concat(Stream.of(synced), listed.map(Partition::relist))),
              failure -> Stages.settle(done, failure));
          return done;
        });
  }

  /** Returns a future that fails when the informer is closed. */
  CompletableFuture<Void> stage() {
    CompletableFuture<Void> stage = stages.open();
    if (cache.isClosed()) {
      stage.completeExceptionally(cache.closedException());
    }
    return stage;
  }

  /** Returns a future that also fails at the timeout. */
  CompletableFuture<Void> stage(Duration timeout, String shortcoming) {
    CompletableFuture<Void> stage = stage();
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
    return stage;
  }

  /** Completes once the partition of this key has applied everything up to the version. */
  CompletableFuture<Void> whenSeen(ResourceKey key, long version, Duration timeout) {
    return control.get(
        () -> {
          CompletableFuture<Void> seen = stage(timeout, "has not reached version " + version);
          Stages.onDone(
              whenReadable(),
              failure -> {
                if (failure == null) {
                  awaitVersion(key, version, seen);
                }
              });
          return seen;
        });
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
    threads.engine().execute(() -> cache.indexes().buildIn(partition));
    if (!definition.relist().isZero()) {
      partition.relistEvery(definition.relist(), threads);
    }
    return partition;
  }

  private void changed(Partition partition) {
    control.run(
        () -> {
          partitions.examine(partition);
          refresh();
        });
  }

  private Optional<Instant> lastContact() {
    return Stream.concat(
            partitions.current().stream().map(Partition::watch), scope.namespaceWatch().stream())
        .flatMap(watch -> watch.lastContact().stream())
        .min(Comparator.naturalOrder());
  }
}
