package io.github.kubeinformer.internal.delivery;

import io.github.kubeinformer.HandlerStatus;
import io.github.kubeinformer.Subscription;
import io.github.kubeinformer.internal.client.resource.InformerId;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.delivery.queue.HandlerStats;
import io.github.kubeinformer.internal.delivery.queue.RunningCalls;
import io.github.kubeinformer.internal.delivery.queue.WorkQueue;
import io.github.kubeinformer.internal.election.Leadership;
import io.github.kubeinformer.internal.election.Ownership;
import io.github.kubeinformer.internal.election.ShardSet;
import io.github.kubeinformer.internal.support.Deadline;
import io.github.kubeinformer.internal.support.Stages;
import io.github.kubeinformer.internal.support.Text;
import io.github.kubeinformer.internal.support.Timer;
import io.github.kubeinformer.internal.support.Wait;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;

/**
 * One handler, reconciler or derived view of an informer. It gets a {@link Delivery} once it may
 * start, and a new one for each term if it is leader-only or sharded. The public methods are
 * thread-safe; the rest is confined to the control lock.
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

  /** A call that has run for this long is shown as holding its object back. */
  private static final Duration LONG_CALL = Duration.ofSeconds(10);

  private final InformerId target;
  private final String name;
  private final HandlerPlan plan;
  private final HandlerRuntime runtime;
  private final HandlerSource source;
  private final Consumer<Handler> closer;
  private final Runnable whenTermChanges;
  private final HandlerStats stats;

  /** Null unless the handler is leader-only or sharded, and takes deletions as events. */
  private final @Nullable MissedDeletions missed;

  private final CompletableFuture<Void> caughtUp = new CompletableFuture<>();
  private volatile @Nullable Delivery delivery;

  /** The calls of all its terms. */
  private volatile RunningCalls<ObjectId> calls = new RunningCalls<>();

  private @Nullable Ownership ownership;
  private boolean ended;

  /**
   * Whether this handler last told the leadership that it could start. Null until it has told it
   * anything.
   */
  private @Nullable Boolean claimedAsAble;

  Handler(
      InformerId target,
      String name,
      HandlerPlan plan,
      HandlerRuntime runtime,
      HandlerSource source,
      Consumer<Handler> closer) {
    this.target = target;
    this.name = name;
    this.plan = plan;
    this.runtime = runtime;
    this.source = source;
    this.closer = closer;
    this.whenTermChanges = () -> runtime.threads().control().run(this::refresh);
    this.stats =
        new HandlerStats(
            title() + " of informer " + Text.quoted(target.name()) + target.place(),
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
    Optional.ofNullable(missed)
        .ifPresent(deletions -> deletions.follow(source.feed(), target.cluster()));
  }

  @Override
  public CompletionStage<Void> whenCaughtUp() {
    return runtime.threads().handOver(caughtUp);
  }

  @Override
  public void close() {
    closer.accept(this);
  }

  /** Returns the informer and the cluster that this handler was added for. */
  public InformerId target() {
    return target;
  }

  public String name() {
    return name;
  }

  /** Returns the handler's name as a message begins with it, such as "Reconciler 'a.b'". */
  public String title() {
    String other = plan.view().isPresent() ? "View " : "Handler ";
    return (plan.isReconciler() ? "Reconciler " : other) + Text.quoted(name);
  }

  public HandlerPlan plan() {
    return plan;
  }

  public HandlerStats stats() {
    return stats;
  }

  /** Returns the present delivery, or nothing while the handler may not start, as on a follower. */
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

  /** Says which of this handler's work is held back, for what and since when. */
  public List<Wait> waits() {
    Timer timer = runtime.threads().timer();
    List<Wait> waits = new ArrayList<>(source.waits(target.cluster(), plan.role().isPresent()));
    runtime.obstacle().filter(any -> !runtime.isOpen(plan)).ifPresent(waits::add);
    catchingUp().ifPresent(waits::add);
    for (WorkQueue.Running<ObjectId> call : calls.list()) {
      if (call.abandoned() || timer.since(call.since()).compareTo(LONG_CALL) >= 0) {
        String words =
            "The call for %s has not returned, and keeps a worker and the next call waiting."
                .formatted(plan.wholeSet() ? "the whole set" : call.key());
        waits.add(Wait.of(Wait.For.CALL, words, call.since(), timer));
      }
    }
    delivery().map(Delivery::waits).ifPresent(waits::addAll);
    return waits;
  }

  /** Returns for how long the oldest of the {@link #waits} for something has lasted, or zero. */
  public Duration longestWait(Wait.For what) {
    return waits().stream()
        .filter(wait -> wait.what() == what)
        .map(wait -> Duration.between(wait.since(), runtime.threads().timer().now()))
        .max(Comparator.naturalOrder())
        .orElse(Duration.ZERO);
  }

  /**
   * Delivers the waiting deletions of a handler that has been paused, and waits for its running
   * calls. Completes under a lock, so dependents only hand work over.
   */
  public CompletableFuture<Void> drain(Deadline deadline) {
    return runtime
        .threads()
        .handOver(
            Stages.all(delivery().stream().map(one -> one.deliverDeletions(any -> true, deadline))))
        .thenCompose(delivered -> calls.drain(any -> true, deadline))
        .toCompletableFuture();
  }

  /** Tells whether calls that have outlasted their interrupt hold all of its workers. */
  public boolean isStuck() {
    return calls.list().stream().filter(WorkQueue.Running::abandoned).count()
        >= plan.options().concurrency();
  }

  /** Says why work that this replica has won has not begun, if that is so. */
  public Optional<Wait> catchingUp() {
    return plan.role().map(runtime::leadership).flatMap(Leadership::catchingUp);
  }

  public HandlerStatus status() {
    Delivery current = delivery;
    Optional<Duration> longestCall =
        calls.list().stream()
            .map(call -> runtime.threads().timer().since(call.since()))
            .max(Comparator.naturalOrder());
    return current == null
        ? new Status(name, 0, 0, stats.givenUp(), false, longestCall)
        : new Status(
            name,
            current.backlog(),
            current.failing(),
            stats.givenUp(),
            current.isOverflowing(),
            longestCall);
  }

  /**
   * Drops all that the handler is owed, so that the next {@link #refresh} starts it afresh. A
   * derived view goes on, since it is part of the cache.
   */
  void reset() {
    if (plan.view().isEmpty()) {
      stopDelivery();
      Optional.ofNullable(missed).ifPresent(MissedDeletions::clear);
      calls = new RunningCalls<>();
    }
    stats.renewLog();
  }

  /** Starts, pauses or stops the delivery, as the informer, the application and the Lease allow. */
  void refresh() {
    if (ended) {
      return;
    }
    claimRole();
    Ownership current =
        plan.role().isEmpty() ? Ownership.ALWAYS : runtime.leadership(plan.role().get()).term();
    ShardSet shards = current == null ? ShardSet.ALL : current.share();
    if (!Objects.equals(current, ownership)) {
      stopDelivery();
      ownership = current;
    }
    boolean open = runtime.isOpen(plan);
    Delivery running = delivery;
    if (running != null) {
      running.filter().follow(shards);
    } else if (current != null && open && hasObjects() && shards.size() > 0) {
      startDelivery(current, shards);
    }
    Optional.ofNullable(delivery).ifPresent(open ? Delivery::resume : Delivery::pause);
  }

  /** Ends the subscription for good, and returns the queue that it had. */
  Optional<WorkQueue<?>> end() {
    Optional<WorkQueue<?>> last = Optional.ofNullable(delivery).map(Delivery::queue);
    stopDelivery();
    Optional.ofNullable(missed).ifPresent(MissedDeletions::close);
    ended = true;
    plan.view().ifPresent(HandlerPlan.ViewFactory::ended);
    plan.role()
        .map(runtime::leadership)
        .ifPresent(leadership -> leadership.dropClaim(whenTermChanges));
    Stages.failIfOpen(
        caughtUp,
        () -> new IllegalStateException("The subscription " + Text.quoted(name) + " is closed."));
    return last;
  }

  /**
   * A replica joins the election once the local cache of any leader-only or sharded handler has
   * synced. It does not wait for other clusters.
   */
  private void claimRole() {
    Boolean able =
        !target.cluster().equals(ObjectId.LOCAL) || source.hasBeenReadable(ObjectId.LOCAL);
    if (!able.equals(claimedAsAble)) {
      claimedAsAble = able;
      plan.role()
          .map(runtime::leadership)
          .ifPresent(leadership -> leadership.claim(whenTermChanges, able));
    }
  }

  /** A derived view of an absent optional resource starts too, and is empty. */
  private boolean hasObjects() {
    return source.isSynced(target.cluster())
        || (plan.view().isPresent() && source.hasBeenReadable(target.cluster()));
  }

  private void stopDelivery() {
    Delivery stopped = delivery;
    if (stopped != null) {
      delivery = null;
      stopped.close();
      stopped.filter().close();
    }
  }

  private void startDelivery(Ownership owner, ShardSet shards) {
    Delivery started =
        plan.factory()
            .make(
                new DeliveryContext(
                    name,
                    plan.options(),
                    owner,
                    object -> plan.role().isPresent() && source.isBehind(target.cluster(), object),
                    new ObservedCalls(target, name, runtime::observer),
                    stats,
                    runtime.limits(),
                    runtime.threads()));
    if (plan.view().isEmpty()) {
      runtime.calls().track(started.queue());
    }
    calls.trackSuccessor(started.queue());
    owner.track(started.queue(), started::deliverDeletions);
    started.deferChanges();
    started.subscribe(source.feed(), target.cluster(), shards, missed);
    Stages.onDone(started.caughtUp(), failure -> caughtUp.complete(null));
    Stages.onDone(started.queue().terminated(), failure -> source.handlersChanged());
    if (!plan.resync().isZero()) {
      started.resyncEvery(plan.resync());
    }
    delivery = started;
  }
}
