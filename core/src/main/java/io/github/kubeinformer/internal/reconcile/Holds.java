package io.github.kubeinformer.internal.reconcile;

import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.delivery.queue.HandlerStats;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.reconcile.write.Json;
import io.github.kubeinformer.internal.reconcile.write.NextRun;
import io.github.kubeinformer.internal.reconcile.write.WriteLog;
import io.github.kubeinformer.internal.support.Timer;
import io.github.kubeinformer.internal.support.Wait;
import java.time.Duration;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.jspecify.annotations.Nullable;

/**
 * What keeps one reconciler's objects from their next run, or kept a run from finishing its work.
 * Confined to its delivery's lock.
 */
final class Holds {
  /** A wait for the caches that lasts this long is reported, and is looked at again this often. */
  private static final Duration LONG_WAIT = Duration.ofSeconds(5);

  /** A healthy cache that no run has needed yet gets this long, since the next run may read it. */
  private static final Duration FOR_ANY_CACHE = Duration.ofSeconds(1);

  private static final Duration WHILE_UNREACHABLE = Duration.ofSeconds(2);

  private final ReconcilerPlan<?> plan;
  private final HandlerStats stats;
  private final Timer timer;
  private final Map<ObjectId, Wait> waits = new HashMap<>();

  /**
   * Until when an abandoned apply may be carried out. It outlives an object's leaving the cache.
   */
  private final Map<ObjectId, Long> abandonedApplies = new HashMap<>();

  Holds(ReconcilerPlan<?> plan, HandlerStats stats, Timer timer) {
    this.plan = plan;
    this.stats = stats;
    this.timer = timer;
  }

  /** Returns for how long an object's run waits before this is asked again. */
  Duration of(ReconcileState entry, CachedInformer<?> informer) {
    ObjectId id = entry.id();
    Duration busyFor = informer.cluster().server().busyFor();
    if (plan.source().isWholeFleet() && informer.isUnreachable(id.key().namespace())) {
      // Its writes would hang, and keep the workers from the fleet's other clusters.
      note(
          id,
          Wait.For.SERVER,
          "The next run of " + id + " waits, since its server does not answer.");
      return WHILE_UNREACHABLE;
    } else if (busyFor.compareTo(Duration.ZERO) > 0) {
      note(
          id,
          Wait.For.SERVER,
          "The next run of " + id + " waits, since its server has asked for a pause.");
      return busyFor;
    }
    List<WriteLog.Lag> lags = entry.log().lags();
    boolean cleansUp =
        !lags.isEmpty()
            && plan.finalizer() != null
            && (entry.hasDeparted() || Json.isDeleting(entry.state().tree()));
    for (WriteLog.Lag lag : lags) {
      Duration waited = timer.since(lag.since());
      if (!isNeeded(lag, entry, informer, cleansUp)) {
        if (waited.compareTo(FOR_ANY_CACHE) < 0
            && lag.informer().cache().gaps().isFollowing(lag.object().key())) {
          return FOR_ANY_CACHE.minus(waited);
        }
      } else if (waited.compareTo(LONG_WAIT) < 0) {
        return LONG_WAIT.minus(waited);
      } else {
        note(id, Wait.For.CACHE, "The next run of " + id + " waits, since " + lag + ".");
        return LONG_WAIT;
      }
    }
    return Duration.ZERO;
  }

  /**
   * A finalizer asks the server for the children, and may read other caches than the reconciler.
   */
  private static boolean isNeeded(
      WriteLog.Lag lag, ReconcileState entry, CachedInformer<?> ofOwner, boolean cleansUp) {
    boolean isOwners = lag.informer().equals(ofOwner);
    if (!cleansUp) {
      return isOwners || lag.wasRead() || lag.isInNoCache();
    }
    return (isOwners && lag.object().id().equals(entry.id()))
        || (entry.wasCleaningUp() && lag.wasRead());
  }

  /**
   * An object that changes during each of its runs is always at its first attempt, so count here.
   */
  void noteEnd(ReconcileState entry, RunResult result, NextRun next) {
    ObjectId id = entry.id();
    if (entry.countConflicts(result instanceof RunResult.Conflict) > Run.MOST_QUIET_CONFLICTS) {
      note(
          id,
          Wait.For.OBJECT,
          "The runs of "
              + id
              + " keep ending in a conflict, since it or a child changes during each.");
    } else if (result instanceof RunResult.Failed && !next.pause().isZero()) {
      note(
          id,
          Wait.For.SERVER,
          "The next try of "
              + id
              + " waits, since the server has refused a request and asked for a pause.");
    } else if (next.heldBack().isPresent()) {
      note(id, Wait.For.CACHE, next.heldBack().get());
    } else {
      next.waitsFor()
          .ifPresent(
              words ->
                  waits.compute(id, (same, known) -> continuing(known, Wait.For.OBJECT, words)));
      next.leftAlone().ifPresent(words -> note(id, Wait.For.OBJECT, words));
      if (next.waitsFor().or(next::leftAlone).isEmpty()) {
        forget(id);
      }
    }
  }

  void forget(ObjectId object) {
    waits.remove(object);
  }

  List<Wait> waits() {
    return List.copyOf(waits.values());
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

  /** Each reason is logged once. */
  private void note(ObjectId object, Wait.For what, String words) {
    Wait wait = continuing(waits.get(object), what, words);
    if (!wait.equals(waits.put(object, wait))) {
      stats.heldBack(words);
    }
  }

  private Wait continuing(@Nullable Wait known, Wait.For what, String words) {
    return known != null && known.words().equals(words)
        ? known
        : new Wait(what, words, timer.now());
  }
}
