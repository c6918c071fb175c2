package io.github.kubeinformer.internal.runtime;

import io.github.kubeinformer.EventCause;
import io.github.kubeinformer.HandlerOptions;
import io.github.kubeinformer.HandlerStatus;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.Subscription;
import io.github.kubeinformer.internal.concurrent.Stages;
import io.github.kubeinformer.internal.dispatch.Delivery;
import io.github.kubeinformer.internal.dispatch.Journal;
import io.github.kubeinformer.internal.leader.Candidacy;
import io.github.kubeinformer.internal.store.Change;
import io.github.kubeinformer.internal.text.Text;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One subscription. It has a delivery once it may start, or a new one for each term if it is
 * leader-only, and keeps that attached to the informer's visible parts. Guarded by the engine's
 * lock.
 */
public final class Handler implements Subscription {

  /** How to deliver, and to whom. */
  record Plan(
      String name,
      HandlerOptions options,
      boolean wholeSet,
      Duration resync,
      Journal journal,
      Supplier<Delivery> factory) {}

  private record Status(
      String name, int backlog, int failing, long givenUp, Optional<Duration> longestRunningCall)
      implements HandlerStatus {}

  final Plan plan;
  private final Engine engine;
  private final Consumer<Handler> whenClosed;
  private final CompletableFuture<Void> caughtUp = new CompletableFuture<>();
  private @Nullable Delivery delivery;
  private @Nullable Candidacy term;

  /** Volatile, so that the resync can read it without the engine's lock. */
  private volatile Map<String, Part> attached = Map.of();

  Handler(Engine engine, Plan plan, Consumer<Handler> whenClosed) {
    this.engine = engine;
    this.plan = plan;
    this.whenClosed = whenClosed;
  }

  @Override
  public CompletionStage<Void> whenCaughtUp() {
    return engine.threads.handOver(caughtUp);
  }

  @Override
  public void close() {
    Optional<Delivery> last;
    synchronized (engine.lock) {
      last = end();
      whenClosed.accept(this);
    }
    last.ifPresent(Delivery::awaitEntry);
  }

  boolean isCaughtUp() {
    return caughtUp.isDone();
  }

  public String name() {
    return plan.name();
  }

  public Journal journal() {
    return plan.journal();
  }

  public List<ResourceKey> failingKeys() {
    return engine.reading(() -> delivery == null ? List.of() : delivery.failingKeys());
  }

  public HandlerStatus status() {
    synchronized (engine.lock) {
      return delivery == null
          ? new Status(name(), 0, 0, journal().givenUp(), Optional.empty())
          : new Status(
              name(),
              delivery.backlog(),
              delivery.failing(),
              journal().givenUp(),
              delivery.longestRunningCall());
    }
  }

  void refresh(Layout layout) {
    Candidacy current = plan.options().isLeaderOnly() ? engine.leadership.term() : null;
    if (!Objects.equals(current, term)) {
      stopDelivery();
      term = current;
    }
    boolean mayCall = engine.mayDeliver() && (current != null || !plan.options().isLeaderOnly());
    if (delivery != null) {
      follow(delivery, layout.visible(), EventCause.SCOPE_CHANGE);
    } else if (mayCall && layout.synced()) {
      startDelivery(layout);
    }
    if (delivery != null && mayCall) {
      delivery.resume(current == null ? () -> true : current::isLeading);
    } else if (delivery != null) {
      delivery.pause();
    }
  }

  /** Ends the subscription for good, and returns the delivery that it had. */
  Optional<Delivery> end() {
    Optional<Delivery> last = Optional.ofNullable(delivery);
    stopDelivery();
    caughtUp.completeExceptionally(
        new IllegalStateException("The subscription " + Text.quoted(plan.name()) + " is closed."));
    return last;
  }

  private void startDelivery(Layout layout) {
    Delivery started = plan.factory().get();
    delivery = started;
    engine.calls.add(started, plan.options().isLeaderOnly());
    follow(started, layout.visible(), EventCause.INITIAL);
    Stages.onDone(started.caughtUp(), failure -> caughtUp.complete(null));
    if (!plan.resync().isZero()) {
      started.resyncEvery(
          plan.resync(), () -> attached.values().stream().map(Part::store).toList());
    }
  }

  void stopDelivery() {
    if (delivery != null) {
      Delivery stopped = delivery;
      delivery = null;
      stopped.close();
      attached.values().forEach(part -> part.store().unlisten(stopped));
      attached = Map.of();
      engine.calls.removeWhenIdle(stopped, engine::tellFollowers);
    }
  }

  private void follow(Delivery listener, Map<String, Part> visible, EventCause cause) {
    Map<String, Part> before = attached;
    before.forEach(
        (namespace, part) -> {
          if (!visible.containsKey(namespace)) {
            listener.changed(
                part.store().handOver(listener).values().stream().map(Change::gone).toList(),
                cause);
          }
        });
    visible.forEach(
        (namespace, part) -> {
          Part old = before.get(namespace);
          if (old == null) {
            part.store().listen(listener, Map.of(), cause);
          } else if (!old.equals(part)) {
            // The same objects at another API version.
            part.store().listen(listener, old.store().handOver(listener), EventCause.RELIST);
          }
        });
    attached = visible;
  }
}
