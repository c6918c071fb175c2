package io.github.kubeinformer.internal.engine;

import io.github.kubeinformer.internal.delivery.Handler;
import io.github.kubeinformer.internal.delivery.HandlerPlan;
import io.github.kubeinformer.internal.delivery.HandlerRuntime;
import io.github.kubeinformer.internal.election.Leadership;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.informer.InformerLifecycle;
import io.github.kubeinformer.internal.support.Deadline;
import io.github.kubeinformer.internal.support.Stages;
import io.github.kubeinformer.internal.support.Text;
import io.github.kubeinformer.internal.support.Threads;
import io.github.kubeinformer.internal.support.Timer;
import io.github.kubeinformer.internal.support.Wait;
import java.time.Duration;
import java.time.Instant;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.CompletableFuture;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;

/**
 * Starts the handlers once the informers that count for readiness have synced, and stops them in
 * order. Thread-safe: each change takes the control lock.
 */
final class HandlerGate {
  private static final Logger log = LoggerFactory.getLogger(HandlerGate.class);

  /** For how long informers that fail hold back the handlers of those that work. */
  private static final Duration PATIENCE = Duration.ofSeconds(10);

  private static final Duration BETWEEN_LOOKS = Duration.ofSeconds(1);

  private enum Stage {
    STOPPED,
    STARTED,
    /** Only the plain handlers are left. */
    HANDED_OVER
  }

  private final HandlerRuntime runtime;
  private final InformerRegistry registry;
  private final Threads threads;

  // Guarded by the control lock.

  /** The informers whose first sync the handlers wait for. */
  private final Set<String> awaited;

  private Stage stage = Stage.STOPPED;
  private Instant startedAt = Instant.EPOCH;
  private Timer.Alarm look = Timer.Alarm.NONE;

  HandlerGate(HandlerRuntime runtime, InformerRegistry registry, Set<String> awaited) {
    this.runtime = runtime;
    this.registry = registry;
    this.threads = runtime.threads();
    this.awaited = new TreeSet<>(awaited);
  }

  void start() {
    threads
        .control()
        .run(
            () -> {
              stage = Stage.STARTED;
              startedAt = threads.timer().now();
              apply();
              lookLater(threads.timer().nanos());
            });
  }

  boolean isOpen() {
    return threads.control().get(() -> stage == Stage.STARTED && awaited.isEmpty());
  }

  /** Call under the control lock. */
  void synced(String informer) {
    if (awaited.remove(informer) && stage == Stage.STARTED) {
      // If this ends an outage, the others must not look broken for the rest of their back-off.
      unsynced()
          .filter(cache -> cache.isUnreachable(""))
          .forEach(cache -> cache.lifecycle().hurry());
      apply();
      lookLater(threads.timer().nanos());
    }
  }

  /**
   * Stops the reconcilers and all that needs a Lease. Completes when their waiting deletions are
   * delivered, their calls have returned and the Leases are released, or else soon after the
   * deadline.
   */
  CompletableFuture<Void> handOver(Deadline deadline) {
    return stop(Stage.HANDED_OVER, deadline);
  }

  /** Stops all handlers in that way. */
  CompletableFuture<Void> stop(Deadline deadline) {
    // This also covers the calls of subscriptions that have been closed.
    return threads
        .handOver(stop(Stage.STOPPED, deadline))
        .thenCompose(stopped -> runtime.calls().drain(any -> true, deadline))
        .toCompletableFuture();
  }

  private CompletableFuture<Void> stop(Stage next, Deadline deadline) {
    return threads
        .control()
        .get(
            () -> {
              List<Handler> before = handlers().filter(one -> mayCall(one.plan())).toList();
              stage = stage == Stage.STOPPED ? stage : next;
              runtime.leaderships().forEach(leadership -> leadership.leave(deadline));
              apply();
              // A term drains the handlers that need it.
              Stream<CompletableFuture<Void>> drained =
                  before.stream()
                      .filter(one -> !mayCall(one.plan()) && one.plan().role().isEmpty())
                      .map(handler -> handler.drain(deadline));
              return Stages.all(
                  Stream.concat(drained, runtime.leaderships().stream().map(Leadership::ended)));
            });
  }

  /** Starts no more calls, and waits for nothing. */
  void close() {
    threads
        .control()
        .run(
            () -> {
              stage = Stage.STOPPED;
              apply();
            });
  }

  private boolean mayCall(HandlerPlan plan) {
    return opening().test(plan);
  }

  private Predicate<HandlerPlan> opening() {
    if (stage == Stage.STOPPED || !awaited.isEmpty()) {
      return none -> false;
    }
    return stage == Stage.STARTED
        ? any -> true
        : plan -> plan.role().isEmpty() && !plan.isReconciler();
  }

  private void apply() {
    look.cancel();
    boolean started = stage == Stage.STARTED;
    runtime.setOpen(
        opening(),
        Optional.of(
                new Wait(Wait.For.CACHE, "All calls wait for " + names() + " to sync.", startedAt))
            .filter(wait -> started && !awaited.isEmpty()));
    runtime
        .leaderships()
        .forEach(leadership -> leadership.setEnabled(started && awaited.isEmpty()));
    registry.all().forEach(informer -> informer.handlers().refresh());
  }

  /** {@code since} is the last time at which the wait was not only for failing informers. */
  private void lookLater(long since) {
    if (!awaited.isEmpty()) {
      look =
          threads
              .timer()
              .after(
                  BETWEEN_LOOKS,
                  task -> threads.engine().execute(() -> threads.control().run(task)),
                  () -> look(since));
    }
  }

  /**
   * A handler that reads an informer which has not synced throws and is retried, so going on loses
   * nothing. While no informer works, as in an outage, it would gain nothing either.
   */
  private void look(long since) {

    boolean anyWorks =
        registry.all().stream()
            .flatMap(informer -> informer.members().stream().map(CachedInformer::lifecycle))
            .anyMatch(InformerLifecycle::isReadable);
    if (!anyWorks || !unsynced().allMatch(cache -> cache.lifecycle().isFailing())) {
      lookLater(threads.timer().nanos());
    } else if (threads.timer().since(since).compareTo(PATIENCE) < 0) {
      lookLater(since);
    } else {
      log.warn("Handlers start without {}, which cannot sync. Calls that need it wait.", names());
      awaited.clear();
      apply();
    }
  }

  private Stream<CachedInformer<?>> unsynced() {
    return awaited.stream()
        .flatMap(name -> registry.find(name).stream())
        .<CachedInformer<?>>flatMap(informer -> informer.members().stream())
        .filter(cache -> !cache.lifecycle().isReadable());
  }

  private String names() {
    return "informer "
        + Text.printable(awaited.stream().map(Text::quoted).collect(Collectors.joining(", ")));
  }

  /** Derived views are not behind this gate. */
  private Stream<Handler> handlers() {
    return registry.all().stream()
        .flatMap(informer -> informer.handlers().list().stream())
        .filter(handler -> handler.plan().view().isEmpty());
  }
}
