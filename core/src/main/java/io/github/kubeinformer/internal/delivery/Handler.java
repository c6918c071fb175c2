package io.github.kubeinformer.internal.delivery;

import io.github.kubeinformer.EventCause;
import io.github.kubeinformer.HandlerStatus;
import io.github.kubeinformer.Subscription;
import io.github.kubeinformer.internal.client.resource.InformerId;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.delivery.queue.HandlerStats;
import io.github.kubeinformer.internal.delivery.queue.WorkQueue;
import io.github.kubeinformer.internal.election.Leadership;
import io.github.kubeinformer.internal.election.Ownership;
import io.github.kubeinformer.internal.election.ShardSet;
import io.github.kubeinformer.internal.election.Term;
import io.github.kubeinformer.internal.store.Store;
import io.github.kubeinformer.internal.support.Stages;
import io.github.kubeinformer.internal.support.Text;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * One subscription. It has a delivery once it may start, or a new one for each term if it is
 * leader-only or sharded. The public methods are thread-safe; the rest is confined to the lock of
 * its {@link Handlers}.
 */
public final class Handler implements Subscription {
  private record Status(
      String name,
      int backlog,
      int failing,
      long givenUp,
      boolean overflowing,
      Optional<Duration> longestRunningCall)
      implements HandlerStatus {}

  private final InformerId informer;
  private final String name;
  private final HandlerPlan plan;
  private final HandlerRuntime runtime;
  private final Map<PartitionId, Store> stores;
  private final Predicate<@Nullable ObjectId> behind;
  private final Consumer<Handler> closer;
  private final Runnable whenCallsEnd;
  private final HandlerStats stats;

  /** Null unless the handler has a role, and takes deletions as events. */
  private final @Nullable MissedDeletions missed;

  private final CompletableFuture<Void> caughtUp = new CompletableFuture<>();
  private volatile @Nullable Delivery delivery;
  private @Nullable Ownership ownership;

  /** The stores are a live view of the informer's. */
  Handler(
      InformerId informer,
      String name,
      HandlerPlan plan,
      HandlerRuntime runtime,
      Map<PartitionId, Store> stores,
      Predicate<@Nullable ObjectId> behind,
      Consumer<Handler> closer,
      Runnable whenCallsEnd) {
    this.behind = behind;
    this.informer = informer;
    this.name = name;
    this.plan = plan;
    this.runtime = runtime;
    this.stores = stores;
    this.closer = closer;
    this.whenCallsEnd = whenCallsEnd;
    this.stats =
        new HandlerStats(
            title() + " of informer " + Text.quoted(informer.name()) + informer.place(),
            runtime.threads().timer());
    this.missed =
        plan.role()
            .filter(role -> plan.takesDeletions())
            .map(runtime::leadership)
            .map(
                leadership ->
                    new MissedDeletions(
                        leadership::lastSeenElsewhere,
                        leadership.settings().retryPeriod().multipliedBy(2),
                        stats,
                        runtime.threads().timer()))
            .orElse(null);
  }

  @Override
  public CompletionStage<Void> whenCaughtUp() {
    return runtime.threads().handOver(caughtUp);
  }

  @Override
  public void close() {
    closer.accept(this);
  }

  public String name() {
    return name;
  }

  /** Returns what begins a sentence about it, such as "Reconciler 'a.b'". */
  public String title() {
    return (plan.isReconciler() ? "Reconciler " : "Handler ") + Text.quoted(name);
  }

  public HandlerPlan plan() {
    return plan;
  }

  public HandlerStats stats() {
    return stats;
  }

  /** Returns nothing while it may not start, as on a follower. */
  public Optional<Delivery> delivery() {
    return Optional.ofNullable(delivery);
  }

  public boolean isCaughtUp() {
    return caughtUp.isDone();
  }

  public List<ObjectId> failingKeys() {
    Delivery current = delivery;
    return current == null ? List.of() : current.failingKeys();
  }

  /** Says, for each object that is held back, why. */
  public List<String> heldBack() {
    Delivery current = delivery;
    return current == null ? List.of() : current.heldBack();
  }

  /** Says why work that this replica has won has not begun, if that is so. */
  public Optional<String> catchingUp() {
    return plan.role().map(runtime::leadership).flatMap(Leadership::catchingUp);
  }

  public HandlerStatus status() {
    Delivery current = delivery;
    return current == null
        ? new Status(name, 0, 0, stats.givenUp(), false, Optional.empty())
        : new Status(
            name,
            current.backlog(),
            current.failing(),
            stats.givenUp(),
            current.isOverflowing(),
            current.queue().longestRunningCall());
  }

  /** Says which store a partition's objects are in from now on; null for none. */
  void show(PartitionId origin, @Nullable Store store) {
    Optional.ofNullable(missed).ifPresent(deletions -> deletions.show(origin, store));
    delivery().ifPresent(running -> running.feeds().show(origin, store, EventCause.SCOPE_CHANGE));
  }

  /** Drops all that it is owed, so that the next {@link #refresh} starts it afresh. */
  void reset() {
    stopDelivery();
    Optional.ofNullable(missed).ifPresent(MissedDeletions::clear);
    stats.renewLog();
  }

  /** Starts, pauses or stops the delivery, as the informer, the application and the Lease allow. */
  void refresh(boolean synced) {
    Ownership current =
        plan.role().isEmpty() ? Ownership.ALWAYS : runtime.leadership(plan.role().get()).term();
    ShardSet share = current instanceof Term term ? term.share() : ShardSet.ALL;
    if (!Objects.equals(current, ownership)) {
      stopDelivery();
      ownership = current;
    }
    boolean open = runtime.isOpen();
    Delivery running = delivery;
    if (running != null) {
      running.feeds().follow(share);
    } else if (current != null && open && synced && share.size() > 0) {
      startDelivery(current, share);
    }
    Optional.ofNullable(delivery).ifPresent(open ? Delivery::resume : Delivery::pause);
  }

  /** Ends the subscription for good, and returns the queue that it had. */
  Optional<WorkQueue<?>> end() {
    Optional<WorkQueue<?>> last = Optional.ofNullable(delivery).map(Delivery::queue);
    stopDelivery();
    Optional.ofNullable(missed).ifPresent(MissedDeletions::close);
    caughtUp.completeExceptionally(
        new IllegalStateException("The subscription " + Text.quoted(name) + " is closed."));
    return last;
  }

  private void stopDelivery() {
    Delivery stopped = delivery;
    if (stopped != null) {
      delivery = null;
      stopped.close();
      stopped.feeds().detach();
    }
  }

  private void startDelivery(Ownership owner, ShardSet share) {
    Delivery started =
        plan.factory()
            .make(
                new DeliveryContext(
                    name,
                    plan.options(),
                    owner,
                    plan.role().isPresent() ? behind : any -> false,
                    call -> runtime.observer().begin(informer, name, call),
                    stats,
                    runtime.limits(),
                    runtime.threads()));
    runtime.calls().track(started.queue());
    if (owner instanceof Term term) {
      term.track(started.queue());
    }
    started.feeds().start(share, stores, missed);
    started.tookOver();
    Stages.onDone(started.caughtUp(), failure -> caughtUp.complete(null));
    Stages.onDone(started.queue().terminated(), failure -> whenCallsEnd.run());
    if (!plan.resync().isZero()) {
      started.resyncEvery(plan.resync());
    }
    delivery = started;
  }
}
