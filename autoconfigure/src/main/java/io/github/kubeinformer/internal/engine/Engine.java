package io.github.kubeinformer.internal.engine;
import io.github.kubeinformer.InformerLeadership;
import io.github.kubeinformer.internal.lease.LeaseTerms;
import io.github.kubeinformer.internal.lease.Role;
import java.util.Objects;
import java.util.UUID;
import java.util.function.Supplier;
import org.springframework.util.function.SingletonSupplier;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.CloseableInformer;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.InformerStateChangedEvent;
import io.github.kubeinformer.Informers;
import io.github.kubeinformer.internal.cluster.Cluster;
import io.github.kubeinformer.internal.concurrent.Stages;
import io.github.kubeinformer.internal.concurrent.Strand;
import io.github.kubeinformer.internal.concurrent.Threads;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.informer.Definition;
import io.github.kubeinformer.internal.informer.InformerContext;
import io.github.kubeinformer.internal.informer.InformerObserver;
import io.github.kubeinformer.internal.informer.OpenedInformer;
import io.github.kubeinformer.internal.informer.Readiness;
import io.github.kubeinformer.internal.lease.Leadership;
import io.github.kubeinformer.internal.reconcile.Reconcilers;
import io.github.kubeinformer.internal.subscription.CallObserver;
import io.github.kubeinformer.internal.subscription.HandlerRuntime;
import io.github.kubeinformer.internal.text.Text;
import io.github.kubeinformer.internal.tracking.ReadTracking;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.springframework.util.Assert;

/**
 * All of an application's informers, and their starting and stopping. Thread-safe. It never calls
 * an informer while it holds its lock, so informers may call it while they hold theirs.
 */
public final class Engine {
  private final Cluster cluster;
  private final Threads threads;
  private final HandlerRuntime runtime;
  private final StateAnnouncer announcer;
  private final InformerContext context;
private final Standing standing;
  private final List<Consumer<String>> followers = new CopyOnWriteArrayList<>();

  // Guarded by this.
  private final Map<String, CachedInformer<?>> informers = new LinkedHashMap<>();

  /** The informers that hold readiness and have never been readable. No handler starts before. */
  private final Set<String> awaited = new HashSet<>();

  private final KeepAlive keepAlive = new KeepAlive();
  private boolean cachesStarted;
  private boolean handlersStarted;
  private boolean closed;

  /** The cluster is the application's own, which also has its Lease. */
  public Engine(
      Cluster cluster,
      Threads threads,
      EngineSettings settings,
      Consumer<Object> events) {
    this.cluster = cluster;
    this.threads = threads;
    this.announcer = new StateAnnouncer(threads, events);
this.standing = new Standing(this::leadership, announcer, () -> tellFollowers(""));
LeaseTerms terms = settings.lease().orIn(cluster.ownNamespace());
Supplier<String> identity = SingletonSupplier.of(() -> Objects.requireNonNullElse(System.getenv("HOSTNAME"), "replica") + "_" + UUID.randomUUID())::obtain;
this.runtime = new HandlerRuntime(threads, role -> new Leadership(role, cluster.server(), terms, identity, threads, standing::announce), settings.handlers());
    ReadTracking reads = new ReadTracking();
    this.context =
        new InformerContext(
            runtime, reads, new Reconcilers(reads, this::informers), new Observer());
    for (Definition definition : settings.declared()) {
      String name = definition.name();
      informers.put(
          name, new CachedInformer<>(name, definition, definition.type(), cluster, context));
      if (definition.readiness() != Readiness.IGNORE) {
        awaited.add(name);
      }
    }
  }

  /** Returns the open informers, the declared ones first. */
  public synchronized List<CachedInformer<?>> informers() {
    return List.copyOf(informers.values());
  }

  public CachedInformer<?> informer(String name) {
    return find(name).orElseThrow();
  }

  public synchronized Optional<CachedInformer<?>> find(String name) {
    return Optional.ofNullable(informers.get(name));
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
    Definition definition = Definition.of(spec);
    OpenedInformer<T> informer;
    synchronized (this) {
      Assert.state(!closed, "The application has shut down, so no informer can be opened.");
      keepAlive.set(cachesStarted);
      String name = Text.firstFree(definition.name(), informers.keySet());
      informer =
          new OpenedInformer<>(name, definition, spec.type(), cluster, context, this::remove);
      informers.put(name, informer);
    }
    spec.computedIndexes().forEach((index, values) -> informer.addIndex(index, values::apply));
    informer.lifecycle().start();
    tellFollowers(informer.name());
    return informer;
  }

  /** Starts the watches, or lets them carry on after {@link #stopCaches}. */
  public void startCaches() {
    setCachesStarted(true);
    announcer.start();
    cluster.watches().resume();
    informers().forEach(informer -> informer.lifecycle().start());
  }

  /** Stops the watches, and keeps the caches readable. Completes when they have hung up. */
  public CompletionStage<Void> stopCaches() {
    CompletableFuture<Void> stopped = cluster.watches().pause();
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
    return threads.handOver(Stages.all(Stream.concat(Stream.of(runtime.calls().idle()), runtime.leaderships().stream().map(Leadership::ended))));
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
    for (CachedInformer<?> informer : informers()) {
      informer.lifecycle().close();
      remove(informer);
    }
    interruptHandlers();
    threads.closer().run();
  }

  Cluster cluster() {
    return cluster;
  }

  Leadership leadership(Role role) {
return runtime.leadership(role);
}

  private synchronized List<String> names() {
    return List.copyOf(informers.keySet());
  }

  private synchronized void remove(CachedInformer<?> informer) {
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
    informers().forEach(informer -> informer.handlers().refresh());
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
}
