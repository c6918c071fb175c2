package io.github.kubeinformer.internal.reconcile;

import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.delivery.queue.HandlerStats;
import io.github.kubeinformer.internal.delivery.queue.Outcome;
import io.github.kubeinformer.internal.reconcile.write.Json;
import io.github.kubeinformer.internal.reconcile.write.OwnWrites;
import io.github.kubeinformer.internal.support.Timer;
import io.github.kubeinformer.internal.support.Wait;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;

/**
 * What keeps one reconciler's objects from their next run, or kept a run from finishing its work.
 * Confined to its delivery's lock.
 */
final class Holds {

  /** A wait for the caches that lasts this long is reported, and is looked at again this often. */
  private static final Duration LONG_WAIT = Duration.ofSeconds(5);

  private final ReconcilerPlan<?> plan;
  private final HandlerStats stats;
  private final Timer timer;
  private final Map<ObjectId, Wait> reasons = new HashMap<>();

  /**
   * Until when an abandoned apply may be carried out. It outlives an object's leaving the cache.
   */
  private final Map<ObjectId, Long> abandonedApplies = new HashMap<>();

  Holds(ReconcilerPlan<?> plan, HandlerStats stats, Timer timer) {
    this.plan = plan;
    this.stats = stats;
    this.timer = timer;
  }

  /** Returns for how long an object's run waits for its own writes before this is asked again. */
  Duration forWrites(ReconcileState entry) {
    for (OwnWrites.Awaited write : entry.awaitedWrites()) {
      Duration left = LONG_WAIT.minus(timer.since(write.since()));
      if (left.compareTo(Duration.ZERO) > 0) {
        return left;
      } else if (!mayCleanUpWithout(write, entry)) {
        note(
            entry.id(),
            Optional.of("The next run of " + entry.id() + " waits, since " + write + "."));
        return LONG_WAIT;
      }
    }
    return Duration.ZERO;
  }

  /** A finalizer asks the server for the children, and may not read a cache that lags. */
  private boolean mayCleanUpWithout(OwnWrites.Awaited write, ReconcileState entry) {
    return plan.finalizer() != null
        && !(write.object().id().equals(entry.id())
            && plan.source().members().contains(write.informer()))
        && (entry.hasDeparted() || Json.isDeleting(entry.state().tree()));
  }

  /**
   * An object that changes during each of its runs is always at its first attempt, so count here.
   */
  void noteEnd(ReconcileState entry, Outcome outcome, Optional<String> heldBack) {
    boolean starving =
        entry.countConflicts(outcome == Outcome.CONFLICT) > RunCall.MOST_QUIET_CONFLICTS;
    note(
        entry.id(),
        starving
            ? Optional.of(
                "The runs of "
                    + entry.id()
                    + " keep ending in a conflict, since it or a child changes during each.")
            : heldBack);
  }

  /** Each reason is logged once. */
  void note(ObjectId object, Optional<String> reason) {
    if (reason.isEmpty()) {
      reasons.remove(object);
    } else if (!reasons.containsKey(object) || !reasons.get(object).words().equals(reason.get())) {
      reasons.put(object, new Wait(Wait.For.CACHE, reason.get(), timer.now()));
      stats.heldBack(reason.get());
    }
  }

  List<Wait> reasons() {
    return List.copyOf(reasons.values());
  }

  void noteAbandonedApply(ObjectId object, Duration mayStillLand) {
    long now = timer.nanos();
    abandonedApplies.values().removeIf(until -> until - now <= 0);
    if (!mayStillLand.isZero()) {
      abandonedApplies.merge(object, now + mayStillLand.toNanos(), Math::max);
    }
  }

  /** Returns for how much longer that may happen, which may be zero or less. */
  Duration abandonedApplyMayLand(ObjectId object) {
    Long until = abandonedApplies.get(object);
    return until == null ? Duration.ZERO : Duration.ofNanos(until - timer.nanos());
  }
}
