package io.github.kubeinformer.internal.engine;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.CloseableInformer;
import io.github.kubeinformer.CloseableInformerFleet;
import io.github.kubeinformer.InformerLeadership;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.InformerStateChangedEvent;
import io.github.kubeinformer.Informers;
import io.github.kubeinformer.internal.client.resource.Placement;
import io.github.kubeinformer.internal.delivery.CallObserver;
import io.github.kubeinformer.internal.delivery.HandlerRuntime;
import io.github.kubeinformer.internal.derived.Derivations;
import io.github.kubeinformer.internal.election.Leadership;
import io.github.kubeinformer.internal.election.LeaseSettings;
import io.github.kubeinformer.internal.election.Role;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.informer.Definition;
import io.github.kubeinformer.internal.informer.InformerContext;
import io.github.kubeinformer.internal.informer.InformerObserver;
import io.github.kubeinformer.internal.informer.Readiness;
import io.github.kubeinformer.internal.informer.SharedInformer;
import io.github.kubeinformer.internal.informer.tracking.ReadTracking;
import io.github.kubeinformer.internal.options.OptionValues;
import io.github.kubeinformer.internal.reconcile.Reconcilers;
import io.github.kubeinformer.internal.reconcile.children.Application;
import io.github.kubeinformer.internal.support.ControlLock;
import io.github.kubeinformer.internal.support.Deadline;
import io.github.kubeinformer.internal.support.Stages;
import io.github.kubeinformer.internal.support.Threads;
import io.github.kubeinformer.internal.support.Timer;
import io.github.kubeinformer.internal.watch.Cluster;
import io.github.kubeinformer.internal.watch.Clusters;
import java.time.Duration;
import java.util.HashSet;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.util.Assert;
import org.springframework.util.function.SingletonSupplier;

/**
 * Opens, starts and stops all of an application's informers. Thread-safe: each change takes the
 * control lock, and questions take none.
 */
public final class Engine {

  private static final Duration TIME_TO_HANG_UP = Duration.ofSeconds(2);

  private final Clusters clusters;
  private final boolean spansClusters;
  private final ReadTracking reads = new ReadTracking();
  private final Threads threads;
  private final HandlerRuntime runtime;
  private final StateAnnouncer announcer;
  private final InformerContext context;
  private final ApplicationLeadership applicationLeadership;
  private final Reconcilers reconcilers;
  private final Derivations derivations;
  private final ControlLock control;
  private final InformerRegistry registry;
  private final HandlerGate gate;
  private final WarmUp warmUp;
  private volatile ClusterSource clusterSource = ClusterSource.NONE;

  // Guarded by the control lock.

  private boolean closed;

  public Engine(
      Clusters clusters, Threads threads, EngineSettings settings, Consumer<Object> events) {
    Cluster cluster = clusters.own();
    this.clusters = clusters;
    this.threads = threads;
    this.control = threads.control();
    this.registry = new InformerRegistry(threads);
    this.announcer = new StateAnnouncer(threads, events);
    this.applicationLeadership =
        new ApplicationLeadership(
            control, this::leadership, announcer, () -> registry.tellFollowers(""));
    LeaseSettings lease = settings.lease().orIn(cluster.ownNamespace());
    Supplier<String> identity =
        SingletonSupplier.of(
                () ->
                    Objects.requireNonNullElse(System.getenv("HOSTNAME"), "replica")
                        + "_"
                        + UUID.randomUUID())
            ::obtain;
    this.runtime =
        new HandlerRuntime(
            threads,
            role ->
                new Leadership(
                    role,
                    cluster.server(),
                    lease,
                    identity,
                    threads,
                    new TermCatchUp(
                        role,
                        this::caches,
                        () -> clusterSource,
                        () -> applicationLeadership.wasAsked(role),
                        threads),
                    new Workloads(this::informers, cluster.ownNamespace()),
                    applicationLeadership::announce),
            settings.handlers());

    this.reconcilers =
        new Reconcilers(
            new Application(settings.application(), lease.name()),
            reads,
            this::cachesIn,
            clusters,
            threads);
    this.derivations = new Derivations(reads, threads);
    this.context =
        new InformerContext(
            runtime,
            reads,
            reconcilers,
            derivations,
            () -> clusterSource.gap(),
            () -> clusterSource.read(),
            new Observer());
    Set<String> awaited = new HashSet<>();
    for (Definition definition : settings.declared()) {
      definition.checkClass(cluster.binding());
      registry.add(new SharedInformer<>(definition, definition.type(), cluster, context, null));
      if (definition.readiness() != Readiness.IGNORE) {
        awaited.add(definition.name());
      }
    }
    this.spansClusters =
        clusters.names().size() > 1
            || !clusters.isComplete()
            || settings.declared().stream()
                .anyMatch(definition -> definition.placement().isFleet());
    if (!clusters.isComplete()) {
      awaited.add(ClusterSecrets.INFORMER);
    }
    this.gate = new HandlerGate(runtime, registry, awaited);
    this.warmUp = new WarmUp(this::caches, gate::isOpen, threads);
    clusters.follow(new ClusterFollower());
  }

  /** Returns the open informers and fleets, the declared ones first. */
  public List<SharedInformer<?>> informers() {
    return registry.all();
  }

  /** Returns the cache of each informer in each of its clusters. */
  public List<CachedInformer<?>> caches() {
    return informers().stream()
        .<CachedInformer<?>>flatMap(informer -> informer.members().stream())
        .toList();
  }

  public List<CachedInformer<?>> cachesIn(String cluster) {
    return informers().stream()
        .<CachedInformer<?>>flatMap(informer -> informer.member(cluster).stream())
        .toList();
  }

  public Optional<SharedInformer<?>> find(String name) {
    return registry.find(name);
  }

  public ReadTracking reads() {
    return reads;
  }

  public Derivations derivations() {
    return derivations;
  }

  public Clusters clusters() {
    return clusters;
  }

  /**
   * Tells whether the application was configured with fleets or with other clusters than its own.
   * This never changes.
   */
  public boolean spansClusters() {
    return spansClusters;
  }

  /** Says that clusters come from an informer's objects, and so are only as current as it is. */
  public void takeClustersFrom(ClusterSource source) {
    clusterSource = source;
  }

  /** Returns what answers the application's own questions about leadership and shards. */
  public InformerLeadership standing() {
    return applicationLeadership;
  }

  public void observeCalls(CallObserver callObserver) {
    runtime.observeCalls(callObserver);
  }

  /**
   * Gives the follower each informer's name now, and a name again soon after that informer or one
   * of its handlers has come or gone: one call at a time, with no lock held.
   */
  public void follow(Consumer<String> follower) {
    registry.follow(follower);
  }

  /** See {@link Informers#open}. */
  public <T extends HasMetadata> CloseableInformer<T> open(InformerSpec<T> spec) {
    return (CloseableInformer<T>) open(Definition.of(spec), spec).members().get(0);
  }

  /** See {@link Informers#openFleet}. */
  public <T extends HasMetadata> CloseableInformerFleet<T> openFleet(
      InformerSpec<T> spec, String... named) {
    Assert.isTrue(
        OptionValues.of(spec).cluster().equals(clusters.own().name()),
        "A fleet is not in one cluster. Remove inCluster, and give the clusters to openFleet.");
    Placement placement =
        named.length == 0
            ? new Placement.All()
            : new Placement.Some(Stream.of(named).map(String::strip).collect(Collectors.toSet()));
    return (CloseableInformerFleet<T>) open(Definition.of(spec).in(placement), spec).asFleet();
  }

  /** Opens an informer from a definition, which can say more than its spec. */
  <T extends HasMetadata> SharedInformer<T> open(Definition definition, InformerSpec<T> spec) {
    definition.checkClass(clusters.own().binding());
    return control.get(
        () -> {
          Assert.state(!closed, "The application has shut down, so no informer can be opened.");
          List<Cluster> wanted = clustersFor(definition.placement());
          SharedInformer<T> informer =
              new SharedInformer<>(
                  definition.named(registry.freeName(definition.name())),
                  OptionValues.of(spec).type(),
                  clusters.own(),
                  context,
                  registry::remove);
          OptionValues.of(spec)
              .computedIndexes()
              .forEach((index, values) -> informer.addIndex(index, values::apply));
          wanted.forEach(informer::add);
          if (clusters.isComplete()) {
            informer.noteAllClusters();
          }
          registry.add(informer);
          informer.start();
          reconcilers.noteOpened();
          registry.tellFollowers(informer.name());
          return informer;
        });
  }

  /** Throws if a cluster is named that does not exist. */
  private List<Cluster> clustersFor(Placement placement) {
    if (placement instanceof Placement.One one) {
      return List.of(clusters.get(one.cluster()));
    }
    return placement instanceof Placement.Some some
        ? some.clusters().stream().map(clusters::get).toList()
        : clusters.all();
  }

  /** Starts the watches, or lets them carry on after {@link #stopCaches}. */
  public void startCaches() {
    registry.setCachesStarted(true);
    announcer.start();
    clusters.resume();
    informers().forEach(SharedInformer::start);
    setViewsStopped(false);
  }

  /** Stops the watches, and keeps the caches readable. Completes when they have hung up. */
  public CompletionStage<Void> stopCaches() {
    setViewsStopped(true);
    CompletableFuture<Void> stopped = clusters.pause();
    // The user's code may block a watch's thread.
    Timer.Alarm limit = threads.timer().after(TIME_TO_HANG_UP, () -> stopped.complete(null));
    Stages.onDone(stopped, failure -> limit.cancel());
    caches().forEach(informer -> informer.lifecycle().refresh());
    registry.setCachesStarted(false);
    return threads.handOver(stopped);
  }

  public void startHandlers() {
    applicationLeadership.setStarted(true);
    gate.start();
    warmUp.soon();
  }

  /** See {@link HandlerGate#handOver}. */
  public CompletionStage<Void> handOver(Deadline deadline) {
    applicationLeadership.setStarted(false);
    return threads.handOver(gate.handOver(deadline));
  }

  /** See {@link HandlerGate#stop}. */
  public CompletionStage<Void> stopHandlers(Deadline deadline) {
    applicationLeadership.setStarted(false);
    return threads.handOver(gate.stop(deadline));
  }

  public Timer timer() {
    return threads.timer();
  }

  public void interruptHandlers() {
    runtime.calls().interrupt();
  }

  public void close() {
    control.run(() -> closed = true);
    announcer.close();
    derivations.shutDown();
    runtime.setCachesStopped(true);
    runtime.leaderships().forEach(Leadership::abandon);
    applicationLeadership.setStarted(false);
    // Closing an informer causes runs, which must not start any more.
    gate.close();
    registry.setCachesStarted(false);
    for (SharedInformer<?> informer : informers()) {
      informer.end();
      registry.remove(informer);
    }
    interruptHandlers();
    threads.closer().run();
  }

  public Leadership leadership(Role role) {
    return runtime.leadership(role);
  }

  private void setViewsStopped(boolean stopped) {
    runtime.setCachesStopped(stopped);
    informers().forEach(informer -> informer.handlers().refresh());
  }

  /** Adds each new cluster to the informers that ask for it, and takes removed clusters out. */
  private final class ClusterFollower implements Clusters.Follower {
    @Override
    public void added(Cluster cluster) {
      informers().forEach(informer -> informer.add(cluster));
      reconcilers.noteOpened();
    }

    @Override
    public void removed(Cluster cluster) {
      informers().stream()
          .filter(SharedInformer::isFleet)
          .map(fleet -> fleet.remove(cluster.name()))
          .toList()
          .forEach(Runnable::run);
      for (SharedInformer<?> informer : informers()) {
        if (informer.id().cluster().equals(cluster.name())) {
          informer.end();
          registry.remove(informer);
        }
      }
    }

    @Override
    public void completed() {
      informers().forEach(SharedInformer::noteAllClusters);
      gate.synced(ClusterSecrets.INFORMER);
    }
  }

  private final class Observer implements InformerObserver {
    @Override
    public void stateChanged(InformerStateChangedEvent event) {
      announcer.announce(event);
    }

    @Override
    public void synced(String informer) {
      // The informer of cluster Secrets counts only once its clusters have been added.
      if (clusters.isComplete() || !informer.equals(ClusterSecrets.INFORMER)) {
        gate.synced(informer);
      }
      warmUp.soon();
    }

    @Override
    public void changed(String informer) {
      registry.tellFollowers(informer);
    }
  }
}
