package io.github.kubeinformer.internal.engine;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.CloseableInformer;
import io.github.kubeinformer.InformerLeadership;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.InformerStateChangedEvent;
import io.github.kubeinformer.Informers;
import io.github.kubeinformer.internal.client.resource.Placement;
import io.github.kubeinformer.internal.delivery.CallObserver;
import io.github.kubeinformer.internal.delivery.HandlerRuntime;
import io.github.kubeinformer.internal.election.Leadership;
import io.github.kubeinformer.internal.election.LeaseSettings;
import io.github.kubeinformer.internal.election.Role;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.informer.Definition;
import io.github.kubeinformer.internal.informer.Fleet;
import io.github.kubeinformer.internal.informer.InformerContext;
import io.github.kubeinformer.internal.informer.InformerObserver;
import io.github.kubeinformer.internal.informer.OpenedInformer;
import io.github.kubeinformer.internal.informer.Readiness;
import io.github.kubeinformer.internal.informer.Source;
import io.github.kubeinformer.internal.informer.tracking.ReadTracking;
import io.github.kubeinformer.internal.options.OptionValues;
import io.github.kubeinformer.internal.reconcile.Application;
import io.github.kubeinformer.internal.reconcile.Reconcilers;
import io.github.kubeinformer.internal.support.Stages;
import io.github.kubeinformer.internal.support.Strand;
import io.github.kubeinformer.internal.support.Text;
import io.github.kubeinformer.internal.support.Threads;
import io.github.kubeinformer.internal.watch.Cluster;
import io.github.kubeinformer.internal.watch.Clusters;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.Set;
import java.util.UUID;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.springframework.util.Assert;
import org.springframework.util.function.SingletonSupplier;

/**
 * All of an application's informers, and their starting and stopping. Thread-safe. It never calls
 * an informer while it holds its lock, so informers may call it while they hold theirs.
 */
public final class Engine {
  /** Stands among the awaited informers until all clusters are known. */
  private static final String CLUSTERS = "";

  private final Clusters clusters;
  private final boolean spansClusters;
  private final ReadTracking reads = new ReadTracking();
  private final Threads threads;
  private final HandlerRuntime runtime;
  private final StateAnnouncer announcer;
  private final InformerContext context;
  private final ApplicationLeadership standing;
  private final Reconcilers reconcilers;

  private final List<Consumer<String>> followers = new CopyOnWriteArrayList<>();
  private volatile ClusterSource clusterSource = ClusterSource.NONE;

  // Guarded by this.
  private final Map<String, Source<?>> informers = new LinkedHashMap<>();

  /** The informers that hold readiness and have never been readable. No handler starts before. */
  private final Set<String> awaited = new HashSet<>();

  private final KeepAlive keepAlive = new KeepAlive();
  private boolean cachesStarted;
  private boolean handlersStarted;
  private boolean closed;

  public Engine(
      Clusters clusters, Threads threads, EngineSettings settings, Consumer<Object> events) {
    Cluster cluster = clusters.own();
    this.clusters = clusters;
    this.threads = threads;
    this.announcer = new StateAnnouncer(threads, events);
    this.standing = new ApplicationLeadership(this::leadership, announcer, () -> tellFollowers(""));
    LeaseSettings terms = settings.lease().orIn(cluster.ownNamespace());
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
                    terms,
                    identity,
                    threads,
                    new TermCatchUp(
                        role,
                        this::allSources,
                        () -> clusterSource,
                        () -> standing.wasAsked(role),
                        threads),
                    new Workloads(this::allSources, cluster.ownNamespace()),
                    standing::announce),
            settings.handlers());

    this.reconcilers =
        new Reconcilers(
            new Application(settings.application(), terms.name()),
            reads,
            this::informersIn,
            clusters);
    this.context =
        new InformerContext(
            runtime, reads, reconcilers, () -> clusterSource.gap(), new Observer(), null);
    for (Definition definition : settings.declared()) {
      String name = definition.name();
      informers.put(
          name,
          definition.placement() instanceof Placement.One one
              ? new CachedInformer<>(
                  name, definition, definition.type(), clusters.get(one.cluster()), context)
              : new Fleet<>(definition, definition.type(), cluster, context));
      if (definition.readiness() != Readiness.IGNORE) {
        awaited.add(name);
      }
    }
    this.spansClusters =
        clusters.names().size() > 1
            || !clusters.isComplete()
            || settings.declared().stream()
                .anyMatch(definition -> definition.placement().isFleet());
    awaited.add(CLUSTERS);
    clusters.follow(
        new ClusterFollower(
            this::sources,
            this::remove,
            reconcilers::noteOpened,
            () -> context.observer().becameReadable(CLUSTERS)));
  }

  /** Returns the open informers and fleets, the declared ones first. */
  public synchronized List<Source<?>> sources() {
    return List.copyOf(informers.values());
  }

  /** Returns the same, with each fleet's members in its place. */
  public List<CachedInformer<?>> informers() {
    return sources().stream()
        .<CachedInformer<?>>flatMap(source -> source.members().stream())
        .toList();
  }

  public List<CachedInformer<?>> informersIn(String cluster) {
    return sources().stream()
        .<CachedInformer<?>>flatMap(source -> source.member(cluster).stream())
        .toList();
  }

  /** Returns the fleets and their members too, each of which may have handlers. */
  public List<Source<?>> allSources() {
    return sources().stream().flatMap(Source::withMembers).toList();
  }

  public synchronized Optional<Source<?>> find(String name) {
    return Optional.ofNullable(informers.get(name));
  }

  public Clusters clusters() {
    return clusters;
  }

  /** Tells whether it was made for more than the application's own cluster. This never changes. */
  public boolean spansClusters() {
    return spansClusters;
  }

  /** Says that clusters come from an informer's objects, and so are only as current as it is. */
  public void takeClustersFrom(ClusterSource source) {
    clusterSource = source;
  }

  public InformerLeadership standing() {
    return standing;
  }

  public void observeCalls(CallObserver callObserver) {
    runtime.observeCalls(callObserver);
  }

  /**
   * Gives the follower each informer's name now, and a name again soon after that informer or one
   * of its handlers has come or gone: one call at a time, with no lock held.
   */
  public void follow(Consumer<String> follower) {
    Strand strand = new Strand(threads.handlers(), threads.timer(), () -> {});
    Set<String> due = ConcurrentHashMap.newKeySet();
    Consumer<String> soon =
        name -> {
          if (due.add(name)) {
            strand.execute(
                () -> {
                  due.remove(name);
                  follower.accept(name);
                });
          }
        };
    List<String> first = names();
    first.forEach(follower);
    followers.add(soon);
    Stream.concat(first.stream(), names().stream()).forEach(soon);
  }

  /** See {@link Informers#open}. */
  public <T extends HasMetadata> CloseableInformer<T> open(InformerSpec<T> spec) {
    return open(Definition.of(spec), spec);
  }

  /** Opens an informer whose definition says more than its spec can. */
  public <T extends HasMetadata> OpenedInformer<T> open(
      Definition definition, InformerSpec<T> spec) {
    OpenedInformer<T> informer;
    synchronized (this) {
      Assert.state(!closed, "The application has shut down, so no informer can be opened.");
      String name = Text.firstFree(definition.name(), informers.keySet());
      informer =
          new OpenedInformer<>(
              name,
              definition,
              OptionValues.of(spec).type(),
              clusters.get(OptionValues.of(spec).cluster()),
              context,
              this::remove);
      informers.put(name, informer);
      keepAlive.set(cachesStarted);
    }
    OptionValues.of(spec)
        .computedIndexes()
        .forEach((index, values) -> informer.addIndex(index, values::apply));
    informer.start();
    reconcilers.noteOpened();
    tellFollowers(informer.name());
    return informer;
  }

  /** Starts the watches, or lets them carry on after {@link #stopCaches}. */
  public void startCaches() {
    setCachesStarted(true);
    announcer.start();
    clusters.resume();
    sources().forEach(Source::start);
  }

  /** Stops the watches, and keeps the caches readable. Completes when they have hung up. */
  public CompletionStage<Void> stopCaches() {
    CompletableFuture<Void> stopped = clusters.pause();
    informers().forEach(informer -> informer.lifecycle().refresh());
    setCachesStarted(false);
    return threads.handOver(stopped);
  }

  public void startHandlers() {
    setHandlersStarted(true);
    refreshHandlers();
  }

  /** Starts no more calls. Completes when the running ones have returned and the Lease is free. */
  public CompletionStage<Void> stopHandlers() {
    setHandlersStarted(false);
    refreshHandlers();
    return threads.handOver(
        Stages.all(
            Stream.concat(
                Stream.of(runtime.calls().idle()),
                runtime.leaderships().stream().map(Leadership::ended))));
  }

  public void interruptHandlers() {
    runtime.calls().interrupt();
  }

  public void close() {
    synchronized (this) {
      closed = true;
    }
    announcer.close();
    runtime.leaderships().forEach(Leadership::abandon);
    setHandlersStarted(false);
    setCachesStarted(false);
    for (Source<?> informer : sources()) {
      informer.end();
      remove(informer);
    }
    interruptHandlers();
    threads.closer().run();
  }

  public Leadership leadership(Role role) {
    return runtime.leadership(role);
  }

  private synchronized List<String> names() {
    return List.copyOf(informers.keySet());
  }

  private synchronized void remove(Source<?> informer) {
    if (informers.remove(informer.name(), informer)) {
      keepAlive.set(cachesStarted && !informers.isEmpty());
      tellFollowers(informer.name());
    }
  }

  private synchronized void setCachesStarted(boolean started) {
    cachesStarted = started;
    keepAlive.set(started && !informers.isEmpty());
  }

  private synchronized void setHandlersStarted(boolean started) {
    handlersStarted = started;
    standing.setStarted(started);
    runtime.setOpen(started && awaited.isEmpty());
  }

  /** Returns whether that was the last one that handlers waited for. */
  private synchronized boolean noteReadable(String informer) {
    boolean last = awaited.remove(informer) && awaited.isEmpty();
    if (last) {
      runtime.setOpen(handlersStarted);
    }
    return last;
  }

  private void refreshHandlers() {
    allSources().forEach(source -> source.handlers().refresh());
  }

  private void tellFollowers(String informer) {
    followers.forEach(follower -> follower.accept(informer));
  }

  private final class Observer implements InformerObserver {
    @Override
    public void stateChanged(InformerStateChangedEvent event) {
      announcer.announce(event);
    }

    @Override
    public void becameReadable(String informer) {
      if (noteReadable(informer)) {
        refreshHandlers();
      }
    }

    @Override
    public void handlersChanged(String informer) {
      tellFollowers(informer);
    }
  }

  public ReadTracking reads() {
    return reads;
  }
}
