package io.github.kubeinformer.internal.informer;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.InformerFleet;
import io.github.kubeinformer.Subscription;
import io.github.kubeinformer.internal.client.resource.InformerId;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.client.resource.Placement;
import io.github.kubeinformer.internal.delivery.Handler;
import io.github.kubeinformer.internal.delivery.HandlerPlan;
import io.github.kubeinformer.internal.delivery.HandlerSource;
import io.github.kubeinformer.internal.delivery.Handlers;
import io.github.kubeinformer.internal.delivery.queue.WorkQueue;
import io.github.kubeinformer.internal.informer.tracking.ReadSource;
import io.github.kubeinformer.internal.store.ChangeFeed;
import io.github.kubeinformer.internal.store.Decoder;
import io.github.kubeinformer.internal.support.ControlLock;
import io.github.kubeinformer.internal.support.Stages;
import io.github.kubeinformer.internal.support.Text;
import io.github.kubeinformer.internal.support.Wait;
import io.github.kubeinformer.internal.watch.Cluster;
import java.util.Collection;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentSkipListMap;
import java.util.function.Consumer;
import java.util.function.Function;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/**
 * One informer: a cache in each of its clusters, one feed of their changes, and the handlers of
 * that feed. A plain informer is a fleet of one cluster. Thread-safe: each change takes the control
 * lock.
 *
 * @param <T> the bound type
 */
public final class SharedInformer<T extends HasMetadata> implements HandlerSource {

  private final InformerId id;
  private final Definition definition;
  private final Class<T> type;
  private final InformerContext context;
  private final ControlLock control;
  private final @Nullable Consumer<SharedInformer<?>> whenClosed;
  private final ChangeFeed feed = new ChangeFeed();
  private final Handlers handlers;
  private final FleetInformer<T> asFleet;
  private final Decoder<T> ofRemovedClusters;
  private final CompletableFuture<Void> firstSync = new CompletableFuture<>();
  private volatile Consumer<String> lateIndexes = index -> {};

  // Written under the control lock.
  private final Map<String, CachedInformer<T>> members = new ConcurrentSkipListMap<>();
  private volatile Set<String> filled = Set.of();
  private volatile boolean knowsClusters;

  // Guarded by the control lock.
  private final Map<String, Function<? super T, @Nullable Collection<String>>> indexes =
      new LinkedHashMap<>();
  private final ReadinessGate readiness;

  /** The clusters that hold up the first sync. */
  private final Set<String> awaited = new HashSet<>(2);

  private boolean started;
  private boolean closed;

  /**
   * Makes an informer that is in no cluster yet.
   *
   * @param own the application's own cluster
   * @param whenClosed runs when the user closes an informer that was opened at run time; null for a
   *     declared informer
   */
  public SharedInformer(
      Definition definition,
      Class<T> type,
      Cluster own,
      InformerContext context,
      @Nullable Consumer<SharedInformer<?>> whenClosed) {
    this.id =
        new InformerId(
            definition.name(),
            definition.placement() instanceof Placement.One one
                ? one.cluster()
                : InformerId.SEVERAL);
    this.definition = definition;
    this.type = type;
    this.context = context;
    this.control = context.handlers().threads().control();
    this.whenClosed = whenClosed;
    this.handlers = new Handlers(this, context.handlers());
    this.asFleet = whenClosed == null ? new FleetInformer<>(this) : new OpenedFleet<>(this);
    this.ofRemovedClusters =
        new Decoder<>(id.toString(), type, own.binding(), context.handlers().threads().timer());
    this.readiness = new ReadinessGate(definition.readiness(), () -> handlers.of(id));
  }

  /**
   * Returns the informer's name with its cluster, which is {@link InformerId#SEVERAL} for a fleet.
   */
  public InformerId id() {
    return id;
  }

  public String name() {
    return id.name();
  }

  public Definition definition() {
    return definition;
  }

  public Handlers handlers() {
    return handlers;
  }

  public boolean isFleet() {
    return definition.placement().isFleet();
  }

  public InformerFleet<T> asFleet() {
    return asFleet;
  }

  /** Returns the slice that covers all of the informer's clusters. */
  public InformerSlice<T> whole() {
    return new InformerSlice<>(this, id);
  }

  /** Returns the informer's cache in each of its clusters. */
  public List<CachedInformer<T>> members() {
    return List.copyOf(members.values());
  }

  public Optional<CachedInformer<T>> member(String cluster) {
    return Optional.ofNullable(members.get(cluster));
  }

  /** Watches a cluster, if the definition asks for it. Call under the control lock. */
  public void add(Cluster cluster) {
    if (closed || !definition.placement().includes(cluster.name())) {
      return;
    }
    CachedInformer<T> member =
        whenClosed == null || isFleet()
            ? new CachedInformer<>(this, type, cluster)
            : new OpenedInformer<>(this, type, cluster);
    member.cache().indexes().whenUnknown(index -> lateIndexes.accept(index));
    // It has no partition yet, so no index function runs here.
    indexes.forEach(member.cache().indexes()::declare);
    members.put(cluster.name(), member);
    awaited.add(cluster.name());
    knowsClusters |= definition.placement().isAllOf(members.keySet());
    if (started) {
      member.lifecycle().start();
    }
    clustersChanged("gained cluster " + Text.quoted(cluster.name()));
  }

  /**
   * Takes a cluster out of a fleet, and returns an action that closes its cache. Closing causes
   * runs, which must not find the cluster in another fleet, so remove it from all fleets first.
   * Take both steps under the control lock.
   */
  public Runnable remove(String cluster) {
    CachedInformer<T> member = members.remove(cluster);
    return () -> {
      if (member != null) {
        handlers.end(handlers.of(member.id()));
        member.lifecycle().close();
        memberChanged(cluster);
        feed.hide(cluster);
        clustersChanged("lost cluster " + Text.quoted(cluster));
      }
    };
  }

  /**
   * Says that all clusters that there were at the start have been added. Call under the control
   * lock.
   */
  public void noteAllClusters() {
    knowsClusters = true;
    asFleet.clustersChanged("has found its clusters");
    checkFirstSync();
  }

  /** Adds an index whose values come from the user's code, which may return null for none. */
  public void addIndex(String index, Function<? super T, @Nullable Collection<String>> values) {
    // The index is filled with no lock held, since that runs the user's code.
    control
        .get(
            () -> {
              indexes.putIfAbsent(index, values);
              return members().stream().map(member -> member.declareIndex(index, values)).toList();
            })
        .forEach(Runnable::run);
  }

  /**
   * Sets a callback that may still add an index when a read names an unknown one. It runs on the
   * reader's thread.
   */
  public void whenIndexIsUnknown(Consumer<String> callback) {
    lateIndexes = callback;
  }

  /**
   * Starts the informer in each of its clusters, or updates its state if it has been started
   * before.
   */
  public void start() {
    control.run(
        () -> {
          started = true;
          members.values().forEach(member -> member.lifecycle().start());
        });
  }

  /** Starts the informer, and returns a stage that completes at the end of the first sync. */
  public CompletionStage<Void> whenSynced() {
    start();
    return context.handlers().threads().handOver(firstSync);
  }

  /**
   * Returns the derived views that were made during start-up and have not synced. A view of one
   * cluster of a fleet counts only once that cluster has, since the fleet may do without it.
   */
  public List<Handler> awaitedViews() {
    return handlers.list().stream()
        .filter(one -> one.plan().view().filter(HandlerPlan.ViewFactory::isOfStartUp).isPresent())
        .filter(view -> view.target().equals(id) || view.delivery().isPresent())
        .filter(view -> !view.isCaughtUp())
        .toList();
  }

  /** Completes when the derived views that count for readiness have synced, or are closed. */
  public CompletableFuture<Void> whenViewsAreSynced() {
    return Stages.all(
        awaitedViews().stream()
            .map(view -> view.whenCaughtUp().exceptionally(closed -> null).toCompletableFuture()));
  }

  /** Tells whether this keeps the application out of service. */
  public boolean holdsReadiness() {
    return control.get(
        () ->
            readiness.holds(
                firstSync.isDone(),
                isSynced(id.cluster()),
                !awaitedViews().isEmpty(),
                members.values().stream().anyMatch(member -> member.lifecycle().isStaleTooLong())));
  }

  /** Closes the caches and ends the handlers for good. Returns the handlers' queues. */
  public List<WorkQueue<?>> end() {
    return control.get(
        () -> {
          closed = true;
          Stages.failIfOpen(firstSync, () -> new IllegalStateException(id + " is closed."));
          List<WorkQueue<?>> ended = handlers.end(handlers.list());
          members.values().forEach(member -> member.lifecycle().close());
          // The user may keep the closed informer, whose feed must not keep the stores in memory.
          members.keySet().forEach(feed::hide);
          return ended;
        });
  }

  @Override
  public ChangeFeed feed() {
    return feed;
  }

  @Override
  public boolean isSynced(String cluster) {
    return cluster.equals(InformerId.SEVERAL)
        ? firstSync.isDone()
        : member(cluster).filter(member -> member.cache().visibility().synced()).isPresent();
  }

  @Override
  public boolean hasBeenReadable(String cluster) {
    return filled.contains(cluster);
  }

  /**
   * A handler of a fleet's whole set waits only for clusters that the definition names, as it does
   * at start-up.
   */
  @Override
  public boolean isBehind(String cluster, @Nullable ObjectId object) {
    if (object == null && cluster.equals(InformerId.SEVERAL)) {
      return definition.placement() instanceof Placement.Some
          && members.keySet().stream().anyMatch(named -> isBehind(named, null));
    }
    CachedInformer<T> member = members.get(object == null ? cluster : object.cluster());
    return member != null
        && member.cache().visibility().isBehind(object == null ? null : object.key());
  }

  @Override
  public List<Wait> waits(String cluster, boolean withThoseBehind) {
    return members.values().stream()
        .filter(member -> InformerId.covers(cluster, member.id().cluster()))
        .flatMap(member -> member.lifecycle().waits(withThoseBehind))
        .toList();
  }

  @Override
  public void handlersChanged() {
    context.observer().changed(name());
  }

  @Override
  public String toString() {
    return id.toString();
  }

  InformerContext context() {
    return context;
  }

  ReadSource clusterList() {
    return asFleet;
  }

  boolean knowsClusters() {
    return knowsClusters;
  }

  /** Returns the clusters whose caches have been filled. */
  Set<String> filledClusters() {
    return filled;
  }

  /**
   * Returns a cluster's decoder. A removed cluster gets one too, since its deletions are still to
   * be delivered.
   */
  Decoder<T> decoder(String cluster) {
    CachedInformer<T> member = members.get(cluster);
    return member == null ? ofRemovedClusters : member.cache().decoder();
  }

  Subscription subscribe(InformerId target, HandlerPlan plan) {
    return control.get(
        () -> {
          Assert.state(
              !closed && (target.equals(id) || members.containsKey(target.cluster())),
              () -> target + " is closed.");
          return handlers.add(target, plan);
        });
  }

  /** Ends an informer that was opened at run time. No call begins after this has returned. */
  void close() {
    List<WorkQueue<?>> ended = end();
    requireNonNull(whenClosed).accept(this);
    ended.forEach(WorkQueue::awaitEntry);
  }

  /**
   * Notes that one cluster's cache has synced, failed to sync, lost its content or been removed.
   * Call under the control lock.
   */
  void memberChanged(String cluster) {
    InformerLifecycle member = member(cluster).map(CachedInformer::lifecycle).orElse(null);
    boolean isFilled = member != null && member.hasBeenReadable();
    if (isFilled != filled.contains(cluster)) {
      filled =
          members.values().stream()
              .filter(one -> one.lifecycle().hasBeenReadable())
              .map(one -> one.id().cluster())
              .collect(Collectors.toUnmodifiableSet());
      handlers.noteCluster(cluster);
    }
    if (member == null
        || isFilled
        || (member.hasFailedToSync() && definition.placement() instanceof Placement.All)) {
      awaited.remove(cluster);
    }
    checkFirstSync();
  }

  private void checkFirstSync() {
    if (knowsClusters && awaited.isEmpty() && !firstSync.isDone()) {
      firstSync.complete(null);
      context.observer().synced(name());
    }
    handlers.refresh();
  }

  private void clustersChanged(String how) {
    asFleet.clustersChanged(how);
    context.observer().changed(name());
  }
}
