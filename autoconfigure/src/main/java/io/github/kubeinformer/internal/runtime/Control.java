package io.github.kubeinformer.internal.runtime;

import io.github.kubeinformer.HandlerStatus;
import io.github.kubeinformer.InformerProblem;
import io.github.kubeinformer.InformerState;
import io.github.kubeinformer.InformerStatus;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.concurrent.Stages;
import io.github.kubeinformer.internal.concurrent.Timer;
import io.github.kubeinformer.internal.dispatch.Delivery;
import io.github.kubeinformer.internal.spec.Definition;
import io.github.kubeinformer.internal.spec.Readiness;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.Executor;
import java.util.stream.Stream;

/**
 * The life of one informer: its watches, handlers, state and say in readiness. Guarded by the
 * engine's lock.
 */
final class Control {

  private record Snapshot(
      String name,
      InformerState state,
      Instant since,
      Optional<Instant> lastContact,
      List<InformerProblem> problems,
      int objectCount,
      Map<ResourceKey, String> misfits,
      Map<ResourceKey, String> projectionFailures,
      List<HandlerStatus> handlers)
      implements InformerStatus {}

  final String name;
  final Definition definition;
  final Parts parts;
  final List<Handler> handlers = new ArrayList<>();
  private final Engine engine;
  private final Cache<?> cache;
  private final StateLog states;
  private final Instant created;
  private final Map<Object, CompletableFuture<Void>> stages = new ConcurrentHashMap<>();
  private CompletableFuture<Void> readable = new CompletableFuture<>();
  private Timer.Alarm relistAlarm = Timer.Alarm.NONE;
  private boolean started;
  private boolean everReadable;
  private boolean everReady;

  Control(Engine engine, String name, Definition definition, Cache<?> cache) {
    this.engine = engine;
    this.name = name;
    this.definition = definition;
    this.cache = cache;
    this.created = engine.threads.timer().now();
    this.states = new StateLog(name, definition.coverage().optional(), engine);
    this.parts =
        new Parts(
            engine,
            definition,
            () -> {
              refresh();
              engine.refresh();
            },
            part -> engine.threads.engine().execute(() -> cache.eager.forEach(part::piece)));
  }

  void start() {
    if (!started) {
      started = true;
      scheduleRelist();
      refresh();
      engine.refresh();
    }
  }

  void refresh() {
    if (!started || cache.isClosed()) {
      return;
    }
    Layout layout = parts.refresh();
    cache.show(layout);
    states.update(layout, engine.watches.isPaused());
    refreshHandlers();
    if (cache.isReadable(layout)) {
      everReadable = true;
      readable.complete(null);
    } else if (readable.isDone()) {
      readable = new CompletableFuture<>();
    }
  }

  void refreshHandlers() {
    handlers.forEach(handler -> handler.refresh(cache.layout()));
  }

  /** Completes, under the engine's lock, when reads no longer throw. */
  CompletableFuture<Void> whenReadable() {
    cache.checkOpen();
    start();
    return readable;
  }

  /** Has the future fail if the informer is closed first. */
  CompletableFuture<Void> untilClosed(CompletableFuture<Void> future) {
    Object ticket = new Object();
    stages.put(ticket, future);
    Stages.onDone(future, failure -> stages.remove(ticket));
    return future;
  }

  CompletableFuture<Void> relist() {
    CompletableFuture<Void> done = untilClosed(new CompletableFuture<>());
    CompletableFuture<Void> synced = whenReadable();
    // An absent resource is listed every few seconds anyway, in vain.
    Stream<CompletableFuture<Void>> lists =
        cache.layout().visible().values().stream().map(part -> part.watch.loop.relist());
    if (!cache.layout().synced()) {
      lists =
          parts
              .watches()
              .filter(watch -> !watch.condition().absent() && watch.condition().problem() == null)
              .map(watch -> watch.loop.relist());
    }
    Stages.onDone(
        Stages.all(Stream.concat(Stream.of(synced), lists)),
        failure -> Stages.settle(done, failure));
    return done;
  }

  boolean holdsHandlers() {
    return definition.readiness() != Readiness.IGNORE && !everReadable;
  }

  boolean hasEverBeenReadable() {
    return everReadable;
  }

  /** Tells whether this informer keeps the application out of service. */
  boolean holdsReadiness() {
    Readiness rule = definition.readiness();
    if (!everReady && everReadable) {
      everReady =
          !cache.layout().synced()
              || handlers.stream()
                  .filter(
                      handler ->
                          !handler.plan.options().isLeaderOnly()
                              && (handler.plan.wholeSet() || rule == Readiness.HANDLED))
                  .allMatch(Handler::isCaughtUp);
    }
    return rule != Readiness.IGNORE
        && (!everReady || (rule == Readiness.FRESH && states.isStaleFor(definition.staleAfter())));
  }

  Inspection.Figures figures() {
    Collection<Part> visible = cache.layout().visible().values();
    return new Inspection.Figures(
        states.state(),
        cache.layout().objectCount(),
        visible.stream().mapToLong(part -> part.store().bytes()).sum(),
        misfits().size(),
        Duration.between(lastContact().orElse(created), engine.threads.timer().now()),
        parts.traffic());
  }

  private Optional<Instant> lastContact() {
    return parts
        .watches()
        .flatMap(watch -> watch.loop.lastContact().stream())
        .min(Comparator.naturalOrder());
  }

  private Map<ResourceKey, String> misfits() {
    Layout layout = cache.layout();
    SortedMap<ResourceKey, String> misfits = cache.decoder.misfits().current(layout::isCurrent);
    layout.visible().values().forEach(part -> misfits.putAll(part.store().refused()));
    return Collections.unmodifiableMap(misfits);
  }

  InformerStatus status() {
    Layout layout = cache.layout();
    return new Snapshot(
        name,
        states.state(),
        states.since(),
        lastContact(),
        List.copyOf(layout.problems()),
        layout.objectCount(),
        misfits(),
        Collections.unmodifiableMap(cache.projectionFailures.current(layout::isCurrent)),
        handlers.stream().map(Handler::status).toList());
  }

  /** Returns the deliveries that were ended. */
  List<Delivery> close() {
    cache.close();
    List<Delivery> ended = handlers.stream().flatMap(handler -> handler.end().stream()).toList();
    handlers.clear();
    parts.close();
    relistAlarm.cancel();
    states.update(Layout.EMPTY, true);
    readable.completeExceptionally(cache.closedException());
    stages.values().forEach(stage -> stage.completeExceptionally(cache.closedException()));
    return ended;
  }

  /** The period runs from the end of one relist, so that a slow one leaves time to watch. */
  private void scheduleRelist() {
    Duration period = definition.relist();
    if (!period.isZero() && !cache.isClosed()) {
      Executor locked = task -> engine.threads.engine().execute(() -> engine.locked(task));
      Duration jittered = Timer.between(period, period.plus(period.dividedBy(10)));
      relistAlarm =
          engine
              .threads
              .timer()
              .after(
                  jittered,
                  locked,
                  () -> Stages.onDone(relist(), failure -> locked.execute(this::scheduleRelist)));
    }
  }
}
