package io.github.kubeinformer.internal.runtime;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.github.kubeinformer.CloseableInformer;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.InformerStateChangedEvent;
import io.github.kubeinformer.Informers;
import io.github.kubeinformer.internal.concurrent.Stages;
import io.github.kubeinformer.internal.concurrent.Strand;
import io.github.kubeinformer.internal.concurrent.Threads;
import io.github.kubeinformer.internal.dispatch.Delivery;
import io.github.kubeinformer.internal.leader.Candidacy;
import io.github.kubeinformer.internal.leader.LeaseTerms;
import io.github.kubeinformer.internal.spec.Definition;
import io.github.kubeinformer.internal.store.Decoder;
import io.github.kubeinformer.internal.text.Text;
import io.github.kubeinformer.internal.watch.ApiServer;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;
import org.springframework.util.StringUtils;
import tools.jackson.databind.ObjectMapper;

/**
 * All of an application's informers, and their starting and stopping. Thread-safe.
 *
 * <p>One lock guards everything that changes rarely: which informers, watches and handlers exist,
 * and their states. Reads and events never take it, and no user code runs under it. It is taken
 * before a store's lock, which is taken before a delivery's.
 */
public final class Engine {

  final Object lock = new Object();
  final Threads threads;
  final ApiServer server;
  final ObjectMapper mapper;
  final String ownNamespace;
  final LeaseTerms lease;
  final String leaseNamespace;
  final RunningCalls calls = new RunningCalls();
  private final Consumer<InformerStateChangedEvent> events;
  private final Strand announcer;
  private final List<Runnable> followers = new CopyOnWriteArrayList<>();

  volatile CallObserver callObserver = CallObserver.NONE;

  // Guarded by the lock.
  final SharedWatches watches;
  final Leadership leadership;
  private final Map<String, CachedInformer<?>> informers = new LinkedHashMap<>();
  private final KeepAlive keepAlive = new KeepAlive();

  private boolean cachesStarted;
  private boolean handlersStarted;
  private boolean declaredHaveSynced;
  private boolean closed;

  /** Until the context starts, an event would have its listeners made on one of our threads. */
  private @Nullable List<InformerStateChangedEvent> held = new ArrayList<>();

  public Engine(
      KubernetesClient client,
      Threads threads,
      LeaseTerms lease,
      List<Definition> declared,
      Consumer<InformerStateChangedEvent> events) {
    this.threads = threads;
    this.server = new ApiServer(client, threads.timer());
    this.mapper = Decoder.mapperOf(client);
    this.ownNamespace =
        StringUtils.hasText(client.getNamespace()) ? client.getNamespace().strip() : "default";
    this.lease = lease;
    this.events = events;
    this.announcer = new Strand(threads.handlers(), threads.timer(), () -> {});
    this.watches = new SharedWatches(target -> new SharedWatch(server, target, threads, lock));
    this.leaseNamespace = lease.namespace().isEmpty() ? ownNamespace : lease.namespace();
    this.leadership =
        new Leadership(
            this,
            () ->
                new Candidacy(client, lease, leaseNamespace, threads, () -> locked(this::refresh)));
    declared.forEach(
        definition ->
            informers.put(
                definition.name(),
                new CachedInformer<>(this, definition.name(), definition, definition.type())));
  }

  /** Returns the open informers, the declared ones first. */
  public List<CachedInformer<?>> informers() {
    return reading(() -> List.copyOf(informers.values()));
  }

  public CachedInformer<?> informer(String name) {
    return reading(() -> requireNonNull(informers.get(name), name));
  }

  public void observeCalls(CallObserver observer) {
    callObserver = observer;
  }

  /**
   * Runs the follower now, and soon after informers or handlers have come or gone: one run at a
   * time, with no lock held.
   */
  public void follow(Runnable follower) {
    Strand strand = new Strand(threads.handlers(), threads.timer(), () -> {});
    AtomicBoolean due = new AtomicBoolean();
    follower.run();
    followers.add(
        () -> {
          if (!due.getAndSet(true)) {
            strand.execute(
                () -> {
                  due.set(false);
                  follower.run();
                });
          }
        });
    tellFollowers();
  }

  /** See {@link Informers#open}. */
  public <T extends HasMetadata> CloseableInformer<T> open(InformerSpec<T> spec) {
    Definition definition = Definition.of(spec);
    synchronized (lock) {
      Assert.state(!closed, "The application has shut down, so no informer can be opened.");
      String name = Text.firstFree(definition.name(), informers.keySet());
      OpenedInformer<T> informer = new OpenedInformer<>(this, name, definition, spec.type());
      informers.put(name, informer);
      informer.control.start();
      return informer;
    }
  }

  /** Starts the watches, or lets them carry on after {@link #stopCaches}. */
  public void startCaches() {
    synchronized (lock) {
      cachesStarted = true;
      List<InformerStateChangedEvent> early = held;
      held = null;
      if (early != null) {
        early.forEach(this::announce);
      }
      watches.resume();
      controls().forEach(Control::refresh);
      controls().forEach(Control::start);
      refresh();
    }
  }

  /** Stops the watches, and keeps the caches readable. Completes when they have hung up. */
  public CompletionStage<Void> stopCaches() {
    synchronized (lock) {
      cachesStarted = false;
      CompletableFuture<Void> stopped = watches.pause();
      controls().forEach(Control::refresh);
      refresh();
      return threads.handOver(stopped);
    }
  }

  public void startHandlers() {
    synchronized (lock) {
      handlersStarted = true;
      refreshHandlers();
      refresh();
    }
  }

  /** Starts no more calls. Completes when the running ones have returned and the Lease is free. */
  public CompletionStage<Void> stopHandlers() {
    synchronized (lock) {
      handlersStarted = false;
      refreshHandlers();
      refresh();
      return threads.handOver(Stages.all(Stream.of(calls.idle(false), leadership.ended())));
    }
  }

  public void interruptHandlers() {
    calls.interrupt(false);
  }

  public void close() {
    synchronized (lock) {
      closed = true;
      cachesStarted = false;
      handlersStarted = false;
      leadership.abandon();
      controls().forEach(Control::close);
      informers.clear();
      refresh();
    }
    interruptHandlers();
    threads.closer().run();
  }

  /** Closes one informer, and returns the deliveries that this ended. */
  List<Delivery> remove(CachedInformer<?> informer) {
    synchronized (lock) {
      List<Delivery> ended =
          informers.remove(informer.control.name, informer) ? informer.control.close() : List.of();
      refresh();
      return ended;
    }
  }

  boolean mayDeliver() {
    return handlersStarted && declaredHaveSynced;
  }

  /** Brings up to date what depends on all informers together. Call under the lock. */
  void refresh() {
    keepAlive.set(cachesStarted && !informers.isEmpty());
    if (!declaredHaveSynced
        && informers.values().stream().noneMatch(informer -> informer.control.holdsHandlers())) {
      declaredHaveSynced = true;
      refreshHandlers();
    }
    List<Control> led = led();
    leadership.refresh(
        mayDeliver() && !led.isEmpty(),
        led.stream().allMatch(Control::hasEverBeenReadable),
        this::refreshHandlers);
    tellFollowers();
  }

  void tellFollowers() {
    followers.forEach(Runnable::run);
  }

  /** Returns the informers that have a leader-only handler. Call under the lock. */
  List<Control> led() {
    return controls().stream()
        .filter(
            control ->
                control.handlers.stream()
                    .anyMatch(handler -> handler.plan.options().isLeaderOnly()))
        .toList();
  }

  void announce(InformerStateChangedEvent event) {
    if (held != null) {
      held.add(event);
    } else if (!closed) {
      announcer.execute(() -> events.accept(event));
    }
  }

  void locked(Runnable action) {
    synchronized (lock) {
      action.run();
    }
  }

  <R> R reading(Supplier<R> read) {
    synchronized (lock) {
      return read.get();
    }
  }

  private void refreshHandlers() {
    controls().forEach(Control::refreshHandlers);
  }

  List<Control> controls() {
    return informers.values().stream().map(informer -> informer.control).toList();
  }
}
