package io.github.kubeinformer.internal.reconcile;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.EventCause;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.delivery.Delivery;
import io.github.kubeinformer.internal.delivery.DeliveryContext;
import io.github.kubeinformer.internal.delivery.queue.HandlerStats;
import io.github.kubeinformer.internal.delivery.queue.Job;
import io.github.kubeinformer.internal.delivery.queue.Priority;
import io.github.kubeinformer.internal.delivery.queue.WorkQueue;
import io.github.kubeinformer.internal.election.Ownership;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.informer.tracking.Cause;
import io.github.kubeinformer.internal.reconcile.write.Applier;
import io.github.kubeinformer.internal.reconcile.write.CacheLags;
import io.github.kubeinformer.internal.reconcile.write.Json;
import io.github.kubeinformer.internal.reconcile.write.NextRun;
import io.github.kubeinformer.internal.reconcile.write.OwnerCheck;
import io.github.kubeinformer.internal.store.Change;
import io.github.kubeinformer.internal.store.FieldPath;
import io.github.kubeinformer.internal.store.StoredObject;
import io.github.kubeinformer.internal.support.Threads;
import io.github.kubeinformer.internal.support.Timer;
import io.github.kubeinformer.internal.support.Wait;
import java.time.Duration;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * Keeps one reconciler's objects in the queue while something calls for a run, and gives each its
 * run when the turn comes. Thread-safe.
 *
 * @param <T> the bound type
 */
public final class ReconcileDelivery<T extends HasMetadata> extends Delivery {
  private static final Cause REQUESTED = Cause.of("A run", "was requested");
  private static final Cause TIMER = Cause.of("Its timer", "came due");
  private static final Cause FOUND = Cause.of("It", "was found outside the selectors");
  private static final Cause RESYNC = Cause.of("The resync period", "came round");

  /** A timer that is shorter than this is a loop, not a poll. */
  private static final Duration SHORTEST_POLL = Duration.ofMillis(10);

  /** A method that fails and asks for no delay at all would spin. */
  private static final Duration SHORTEST_RETRY = Duration.ofMillis(100);

  private final ReconcilerPlan<T> plan;
  private final Applier applier;
  private final @Nullable UnselectedSearch search;
  private final Ownership ownership;
  private final DeliveryContext context;
  private final HandlerStats stats;
  private final Threads threads;
  private final ReconcileState.Listener listener =
      new ReconcileState.Listener() {
        /**
         * One change can concern thousands of objects, which must not keep another's own change
         * waiting.
         */
        @Override
        public void changed(ReconcileState entry, Cause cause) {
          update(
              () ->
                  caused(
                      entry,
                      cause,
                      entry.isOwnOrChild(cause) ? Priority.CHANGE : Priority.BACKLOG,
                      false));
        }

        @Override
        public void cacheCaughtUp(ReconcileState entry) {
          queue().reconsider(entry.id());
        }
      };

  // Guarded by this.
  private final Map<ObjectId, ReconcileState> entries = new HashMap<>();
  private final Map<ReconcileState, Run<T>> running = new HashMap<>();

  private final Holds holds;
  private int initial;

  ReconcileDelivery(ReconcilerPlan<T> plan, DeliveryContext context) {
    super(context, new WorkQueue.Limit<>(context.options().concurrency(), ObjectId::cluster));
    this.plan = plan;
    this.ownership = context.ownership();
    this.context = context;
    this.stats = context.stats();
    this.threads = context.threads();
    this.applier = Applier.of(plan.application().name(), context.name());
    this.holds = new Holds(plan, stats, threads.timer());
    this.search =
        plan.options().cleansUpWhenUnselected()
                && UnselectedSearch.isNeededFor(plan.source().definition())
            ? new UnselectedSearch(
                plan.source(),
                requireNonNull(plan.finalizer()).name(),
                threads,
                stats,
                this::foundOutside)
            : null;
  }

  @Override
  protected void tookOver() {
    if (search != null) {
      search.searchAll();
    }
  }

  private void foundOutside(String cluster, StoredObject object) {
    ObjectId id = new ObjectId(cluster, object.key());
    update(
        () -> {
          if (!entries.containsKey(id) && ownership.mayActOn(id.key())) {
            ReconcileState entry =
                new ReconcileState(id, object, ReconcileState.Presence.FOUND, listener);
            entries.put(id, entry);
            caused(entry, FOUND, Priority.BACKLOG, false);
          }
        });
  }

  @Override
  protected void changed(String cluster, List<Change> changes, EventCause why) {
    Optional<String> kind = plan.source().member(cluster).map(CachedInformer::kind);
    if (search != null && kind.isEmpty()) {
      search.forget(cluster);
    } else if (search != null && why == EventCause.SCOPE_CHANGE) {
      search.searchIfNew(cluster);
    }
    update(
        () -> {
          for (Change change : changes) {
            ObjectId id = new ObjectId(cluster, change.key());
            if (kind.isPresent()) {
              apply(id, change, Cause.of(kind.get(), cluster, change), why);
            } else if (entries.containsKey(id)) {
              // The objects of a removed cluster are still there, and so are not finalized.
              drop(entries.get(id));
            }
          }
        });
  }

  public synchronized Optional<Explanation> explain(ObjectId key) {
    return Optional.ofNullable(entries.get(key))
        .map(
            entry ->
                entry.explain(
                    queue().isWaiting(key), obstacleTo(entry), threads.handlerTimer().nanos()));
  }

  private Optional<String> obstacleTo(ReconcileState entry) {
    return isBehind(entry.id())
        ? Optional.of("its cache has not caught up since this replica took over")
        : entry.log().lags().stream().map(Object::toString).findFirst();
  }

  @Override
  protected boolean owesDeletion(ObjectId key) {
    return entries.containsKey(key) && entries.get(key).hasDeparted();
  }

  @Override
  protected synchronized List<Wait> waits() {
    return Stream.concat(
            Stream.ofNullable(search).flatMap(it -> it.problems().stream()), holds.waits().stream())
        .toList();
  }

  /** Lets the objects that are being slowed go on, and returns them. It looks at every object. */
  public synchronized List<ObjectId> releaseLoops() {
    List<ReconcileState> slowed =
        entries.values().stream().filter(entry -> entry.loop().isSlowed()).toList();
    for (ReconcileState entry : slowed) {
      entry.loop().reset();
      queue().reconsider(entry.id());
    }
    return slowed.stream().map(ReconcileState::id).toList();
  }

  /** Tells whether any object is not ready, and has a timer for its next try. */
  public synchronized boolean awaitsRetry() {
    return entries.values().stream().anyMatch(ReconcileState::awaitsRetry);
  }

  /** Says that everything has been at rest, so that the next causes are no echo of earlier runs. */
  public synchronized void noteRest() {
    entries.values().forEach(entry -> entry.loop().reset());
  }

  synchronized boolean request(ObjectId key) {
    applyDeferred();
    ReconcileState entry = entries.get(key);
    boolean ours = entry != null && !entry.hasDeparted() && ownership.mayActOn(key.key());
    if (entry != null && ours) {
      caused(entry, REQUESTED, Priority.CHANGE, true);
    }
    return ours;
  }

  @Override
  protected void forget(Predicate<ObjectId> lost, int living) {
    entries.values().stream().filter(entry -> lost.test(entry.id())).toList().forEach(this::drop);
  }

  @Override
  protected boolean isCaughtUp() {
    return initial == 0;
  }

  @Override
  protected void discard() {
    entries.values().forEach(this::close);
    entries.clear();
    Optional.ofNullable(search).ifPresent(UnselectedSearch::close);
  }

  @Override
  protected Duration holdUp(ObjectId key) {
    ReconcileState entry = entries.get(key);
    CachedInformer<T> informer = plan.source().member(key.cluster()).orElse(null);
    return entry == null || informer == null
        ? Duration.ZERO
        : Collections.max(
            List.of(holds.of(entry, informer), entry.loop().hold(threads.timer().nanos())));
  }

  @Override
  protected @Nullable Job take(ObjectId key, int attempt) {
    ReconcileState entry = entries.get(key);
    CachedInformer<T> informer = plan.source().member(key.cluster()).orElse(null);
    if (entry == null || informer == null) {
      Optional.ofNullable(entry).ifPresent(this::drop);
      return null;
    }
    Optional<Cause> cause = entry.beginRun();
    if (entry.loop().runBegins()) {
      stats.slowed(() -> loopOf(entry, cause.map(Cause::toString).orElse("")));
    }
    BooleanSupplier tenure = ownership.tenureOf(key.key());
    BooleanSupplier owned = () -> tenure.getAsBoolean() && !informer.cache().isClosed();
    Run.Turn turn = new Run.Turn(entry, applier, attempt, owned, holds.abandonedApplyMayLand(key));
    Run<T> run = new Run<>(plan, informer, context, turn, ended -> finish(entry, ended));
    running.put(entry, run);
    return run;
  }

  private void apply(ObjectId id, Change change, Cause cause, EventCause why) {
    ReconcileState known = entries.get(id);
    if (known != null && change.before() != null && !change.deleted()) {
      known.setState(change.after());
      noteOrphaning(known);
      if (!plan.options().handler().skipsStatusUpdates()
          || !change.before().hasSameIntent(change.after())) {
        caused(known, cause, Priority.CHANGE, true);
      }
      return;
    }
    boolean released = known != null && isReleasing(known);
    if (known != null) {
      drop(known);
    }
    // A relist tells only of the last state that was cached, which may be older than the finalizer.
    boolean finalized =
        change.deleted()
            && (plan.isFinalizerOn(change.after())
                || (why != EventCause.WATCH && known != null && known.wasGivenFinalizer()));
    if (!change.deleted() || (!released && finalized)) {
      ReconcileState entry =
          new ReconcileState(
              id,
              change.after(),
              change.deleted() ? ReconcileState.Presence.DEPARTED : ReconcileState.Presence.CACHED,
              listener);
      noteOrphaning(entry);
      entries.put(id, entry);
      if (why == EventCause.INITIAL) {
        entry.setInitial(true);
        initial++;
      }
      caused(entry, cause, why == EventCause.INITIAL ? Priority.BACKLOG : Priority.CHANGE, false);
    }
  }

  /** The event of a deletion has the state before the last finalizer went. */
  private boolean isReleasing(ReconcileState entry) {
    Run<T> run = running.get(entry);
    return run != null && run.isReleasing();
  }

  /** The state that shows it may have been replaced by the time that the finalizer runs. */
  private void noteOrphaning(ReconcileState entry) {
    if (plan.finalizer() != null
        && FieldPath.FINALIZERS.values(entry.state()).contains(OwnerCheck.ORPHAN)
        && Json.isDeleting(entry.state().tree())) {
      entry.noteOrphaning();
    }
  }

  private void caused(ReconcileState entry, Cause cause, Priority priority, boolean suspect) {
    ObjectId key = entry.id();
    Optional.ofNullable(running.get(entry))
        .ifPresent(run -> run.context().reads().noteCause(cause));
    if (!isCurrent(entry) || entry.log().absorbs(cause)) {
      return;
    }
    if (queue().isWaiting(key)) {
      stats.noteMerge();
    }
    boolean again = entry.becomeDue(cause) && !cause.equals(TIMER);
    entry
        .loop()
        .caused(suspect || again || entry.mayAnswerOwnWrite(cause), threads.timer().nanos());
    queue().supersede(key);
    queue().add(key, priority);
  }

  @Override
  protected void resync(String cluster, StoredObject state) {
    ObjectId key = new ObjectId(cluster, state.key());
    ReconcileState entry = entries.get(key);
    if (entry != null && !queue().isWaiting(key) && !running.containsKey(entry)) {
      entry.becomeDue(RESYNC);
      queue().add(key, Priority.RESYNC);
    }
  }

  private void finish(ReconcileState entry, Run<T> run) {
    RunResult result = run.result();
    NextRun next = run.context().next();
    running.remove(entry);
    holds.noteAbandonedApply(entry.id(), run.context().writer().mayStillLand());
    if (!isCurrent(entry)) {
      CacheLags.cancel(entry.log().lags(), threads);
      return;
    }
    CacheLags.cancel(entry.endRun(result, run.context()), threads);
    holds.noteEnd(entry, result, next);
    entry.loop().runEnded(threads.timer().nanos());
    if (!(result instanceof RunResult.NotBegun)) {
      attempted(entry);
    }
    if (entry.hasDeparted() && result.isOrderly() && !next.isUnfinished()) {
      drop(entry);
    } else if (result instanceof RunResult.Conflict && run.context().lags().awaitsNewerState()) {
      queue().hurry(entry.id());
    } else if (result instanceof RunResult.Failed failed) {
      failed
          .retryAfter()
          .ifPresent(
              delay ->
                  queue().retryAfter(entry.id(), Collections.max(List.of(delay, SHORTEST_RETRY))));
    } else if (result.isOrderly() || result instanceof RunResult.FailedForGood) {
      entry.delayAfter(next).ifPresent(delay -> setTimer(entry, delay));
    }
  }

  /** However many objects poll, a change goes first. */
  private void setTimer(ReconcileState entry, Duration delay) {
    Timer timer = threads.handlerTimer();
    Runnable comeDue =
        () -> caused(entry, TIMER, Priority.BACKLOG, delay.compareTo(SHORTEST_POLL) < 0);
    entry.setTimer(timer.after(delay, this::update, comeDue), timer.nanos() + delay.toNanos());
  }

  private void drop(ReconcileState entry) {
    attempted(entry);
    close(entry);
    entries.remove(entry.id());
    holds.forget(entry.id());
    queue().remove(entry.id());
  }

  private void close(ReconcileState entry) {
    entry.close();
    CacheLags.cancel(entry.log().lags(), threads);
  }

  private void attempted(ReconcileState entry) {
    if (entry.setInitial(false)) {
      initial--;
    }
  }

  private boolean isCurrent(ReconcileState entry) {
    return entry.equals(entries.get(entry.id()));
  }

  private static String loopOf(ReconcileState entry, String cause) {
    return entry.id() + " keeps causing its own runs (" + cause + ")";
  }
}
