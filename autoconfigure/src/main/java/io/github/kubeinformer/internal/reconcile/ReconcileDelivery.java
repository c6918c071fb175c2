package io.github.kubeinformer.internal.reconcile;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.EventCause;
import io.github.kubeinformer.internal.concurrent.BackOff;
import io.github.kubeinformer.internal.concurrent.Threads;
import io.github.kubeinformer.internal.concurrent.Timer;
import io.github.kubeinformer.internal.dispatch.HandlerStats;
import io.github.kubeinformer.internal.dispatch.Outcome;
import io.github.kubeinformer.internal.dispatch.Priority;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.lease.Ownership;
import io.github.kubeinformer.internal.resource.InformerId;
import io.github.kubeinformer.internal.resource.ObjectId;
import io.github.kubeinformer.internal.store.Change;
import io.github.kubeinformer.internal.store.FieldPath;
import io.github.kubeinformer.internal.store.StoredObject;
import io.github.kubeinformer.internal.subscription.Delivery;
import io.github.kubeinformer.internal.subscription.DeliveryContext;
import io.github.kubeinformer.internal.subscription.HandlerPlan;
import io.github.kubeinformer.internal.tracking.Cause;
import java.time.Duration;
import java.util.Collections;
import java.util.Comparator;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.BiConsumer;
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

  private static final Duration WHILE_UNREACHABLE = Duration.ofSeconds(2);

  private static final BackOff POLLS =
      new BackOff(Duration.ofSeconds(1), Duration.ofSeconds(30), 0.1);

  private final ReconcilerPlan<T> plan;
  private final Applier applier;
  private final @Nullable UnselectedSearch search;
  private final Ownership ownership;
  private final HandlerPlan.Observing observing;
  private final HandlerStats stats;
  private final Threads threads;
  private final BiConsumer<Subject, Cause> whenCaused = this::dependencyChanged;

  // Guarded by this.
  private final Map<ObjectId, Subject> subjects = new HashMap<>();
  private final Map<Subject, Run<T>> running = new HashMap<>();

  private final Holds holds;
  private int initial;

  ReconcileDelivery(ReconcilerPlan<T> plan, DeliveryContext context) {
    super(context);
    this.plan = plan;
    this.ownership = context.ownership();
    this.observing = context.observing();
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
          if (!subjects.containsKey(id) && ownership.mayActOn(id.key())) {
            Subject subject = new Subject(id, object, Subject.Presence.FOUND, whenCaused);
            subjects.put(id, subject);
            caused(subject, FOUND, Priority.BACKLOG, false);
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
            } else if (subjects.containsKey(id)) {
              // The objects of a removed cluster are still there, and so are not finalized.
              drop(subjects.get(id));
            }
          }
        });
  }

  public synchronized Optional<Explanation> explain(ObjectId key) {
    return Optional.ofNullable(subjects.get(key))
        .map(
            subject ->
                subject.explain(
                    queue().isWaiting(key), obstacleTo(subject), threads.handlerTimer().nanos()));
  }

  private Optional<String> obstacleTo(Subject subject) {
    return isBehind(subject.id())
        ? Optional.of("its cache has not caught up since this replica took over")
        : subject.awaitedWrites().stream().map(Object::toString).findFirst();
  }

  /** Tells whether this reconciler has applied, in this term, all that it wants for an object. */
  synchronized boolean hasReconciled(ObjectId key) {
    return subjects.containsKey(key) && subjects.get(key).hasReconciled();
  }

  @Override
  protected synchronized List<String> heldBack() {
    return Stream.concat(
            Stream.ofNullable(search).flatMap(it -> it.problems().stream()),
            holds.reasons().stream())
        .toList();
  }

  /** Lets the objects that are being slowed go on, and returns them. It looks at every object. */
  public synchronized List<ObjectId> releaseLoops() {
    List<Subject> slowed =
        subjects.values().stream().filter(subject -> subject.loop().isSlowed()).toList();
    for (Subject subject : slowed) {
      subject.loop().reset();
      queue().reconsider(subject.id());
    }
    return slowed.stream().map(Subject::id).toList();
  }

  /** Says that everything has been at rest, so that the next causes are no echo of earlier runs. */
  public synchronized void noteRest() {
    subjects.values().forEach(subject -> subject.loop().reset());
  }

  synchronized boolean request(ObjectId key) {
    Subject subject = subjects.get(key);
    boolean ours = subject != null && !subject.hasDeparted() && ownership.mayActOn(key.key());
    if (subject != null && ours) {
      caused(subject, REQUESTED, Priority.CHANGE, true);
    }
    return ours;
  }

  @Override
  protected void forget(Predicate<ObjectId> lost, int living) {
    subjects.values().stream()
        .filter(subject -> lost.test(subject.id()))
        .toList()
        .forEach(this::drop);
  }

  @Override
  protected boolean isCaughtUp() {
    return initial == 0;
  }

  @Override
  protected void discard() {
    subjects.values().forEach(Subject::close);
    subjects.clear();
    Optional.ofNullable(search).ifPresent(UnselectedSearch::close);
  }

  @Override
  protected Duration holdUp(ObjectId key) {
    // Its writes would hang, and keep the workers from the fleet's other clusters.
    if (plan.source().id().cluster().equals(InformerId.SEVERAL)
        && plan.source()
            .member(key.cluster())
            .filter(member -> member.isUnreachable(key.key().namespace()))
            .isPresent()) {
      return WHILE_UNREACHABLE;
    }
    Subject subject = subjects.get(key);
    return subject == null
        ? Duration.ZERO
        : Collections.max(
            List.of(
                holds.forWrites(subject),
                subject.loop().hold(threads.timer().nanos()),
                plan.source()
                    .member(key.cluster())
                    .map(member -> member.cluster().server().busyFor())
                    .orElse(Duration.ZERO)));
  }

  @Override
  protected @Nullable Call take(ObjectId key, int attempt) {
    Subject subject = subjects.get(key);
    Venue<T> venue = plan.in(key.cluster(), applier).orElse(null);
    if (subject == null || venue == null) {
      Optional.ofNullable(subject).ifPresent(this::drop);
      return null;
    }
    Optional<Cause> cause = subject.beginRun();
    if (subject.loop().runBegins()) {
      stats.slowed(() -> loopOf(subject, cause.map(Cause::toString).orElse("")));
    }
    OwnWrites writes =
        subject.writes(
            () ->
                new OwnWrites(
                    threads.timer(), threads.engine(), () -> update(() -> seen(subject))));
    BooleanSupplier owned = () -> ownership.mayActOn(key.key()) && !venue.informer().isClosed();
    Run<T> run = new Run<>(plan, venue, subject, writes, attempt, owned, threads.timer());
    running.put(subject, run);
    return new RunCall<>(
        plan,
        run,
        observing,
        stats,
        holds.abandonedApplyMayLand(key),
        outcome -> finish(subject, run, outcome));
  }

  private void apply(ObjectId id, Change change, Cause cause, EventCause why) {
    Subject known = subjects.get(id);
    if (known != null && change.before() != null && !change.deleted()) {
      known.setState(change.after());
      noteOrphaning(known);
      if (!plan.options().asHandler().skipsStatusUpdates()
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
            && (hasOurFinalizer(change.after())
                || (why != EventCause.WATCH && known != null && known.wasGivenFinalizer()));
    if (!change.deleted() || (!released && finalized)) {
      Subject subject =
          new Subject(
              id,
              change.after(),
              change.deleted() ? Subject.Presence.DEPARTED : Subject.Presence.CACHED,
              whenCaused);
      noteOrphaning(subject);
      subjects.put(id, subject);
      if (why == EventCause.INITIAL) {
        subject.setInitial(true);
        initial++;
      }
      caused(subject, cause, why == EventCause.INITIAL ? Priority.BACKLOG : Priority.CHANGE, false);
    }
  }

  /** The event of a deletion has the state before the last finalizer went. */
  private boolean isReleasing(Subject subject) {
    Run<T> run = running.get(subject);
    return run != null && run.isReleasing();
  }

  /** The state that shows it may have been replaced by the time that the finalizer runs. */
  private void noteOrphaning(Subject subject) {
    if (plan.finalizer() != null
        && FieldPath.FINALIZERS.values(subject.state()).contains(OwnerCheck.ORPHAN)
        && Json.isDeleting(subject.state().tree())) {
      subject.noteOrphaning();
    }
  }

  private boolean hasOurFinalizer(StoredObject object) {
    return plan.finalizer() != null
        && FieldPath.FINALIZERS.values(object).contains(plan.finalizer().name());
  }

  private void dependencyChanged(Subject subject, Cause cause) {
    update(() -> caused(subject, cause, Priority.CHANGE, false));
  }

  private void caused(Subject subject, Cause cause, Priority priority, boolean suspect) {
    ObjectId key = subject.id();
    Optional.ofNullable(running.get(subject)).ifPresent(run -> run.reads().noteCause(cause));
    if (!isCurrent(subject) || subject.isOwn(cause)) {
      return;
    }
    if (queue().isWaiting(key)) {
      stats.noteMerge();
    }
    boolean again = subject.becomeDue(cause) && !cause.equals(TIMER);
    subject
        .loop()
        .caused(suspect || again || subject.mayAnswerOwnWrite(cause), threads.timer().nanos());
    queue().supersede(key);
    queue().add(key, priority);
  }

  @Override
  protected void resync(String cluster, StoredObject state) {
    ObjectId key = new ObjectId(cluster, state.key());
    Subject subject = subjects.get(key);
    if (subject != null && !queue().isWaiting(key) && !running.containsKey(subject)) {
      subject.becomeDue(RESYNC);
      queue().add(key, Priority.RESYNC);
    }
  }

  private void seen(Subject subject) {
    if (isCurrent(subject) && !running.containsKey(subject)) {
      subject.dropWritesIfSeen();
      queue().reconsider(subject.id());
    }
  }

  private void finish(Subject subject, Run<T> run, Outcome outcome) {
    running.remove(subject);
    holds.noteAbandonedApply(subject.id(), run.mayStillLand());
    if (!isCurrent(subject)) {
      return;
    }
    boolean succeeded = outcome == Outcome.SUCCEEDED || outcome == Outcome.SKIPPED;
    subject.endRun(run, outcome);
    holds.noteEnd(subject, outcome, run.next().heldBack());
    subject.loop().runEnded(threads.timer().nanos());
    subject.dropWritesIfSeen();
    if (outcome != Outcome.NOT_CALLED) {
      attempted(subject);
    }
    if (subject.hasDeparted() && succeeded && !run.next().isUnfinished()) {
      drop(subject);
    } else if (outcome == Outcome.CONFLICT && run.awaitsNewerState()) {
      queue().hurry(subject.id());
    } else if (outcome == Outcome.SUCCEEDED || outcome == Outcome.HOPELESS) {
      int polls = subject.countPolls(run.next().polls());
      Stream.concat(
              run.next().delay().stream(),
              polls == 0 ? Stream.empty() : Stream.of(POLLS.after(polls)))
          .min(Comparator.naturalOrder())
          .ifPresent(delay -> setTimer(subject, delay));
    }
  }

  private void setTimer(Subject subject, Duration delay) {
    Timer timer = threads.handlerTimer();
    Runnable comeDue =
        () -> caused(subject, TIMER, Priority.CHANGE, delay.compareTo(SHORTEST_POLL) < 0);
    subject.setTimer(timer.after(delay, this::update, comeDue), timer.nanos() + delay.toNanos());
  }

  private void drop(Subject subject) {
    attempted(subject);
    subject.close();
    subjects.remove(subject.id());
    holds.note(subject.id(), Optional.empty());
    queue().remove(subject.id());
  }

  private void attempted(Subject subject) {
    if (subject.setInitial(false)) {
      initial--;
    }
  }

  private boolean isCurrent(Subject subject) {
    return subject.equals(subjects.get(subject.id()));
  }

  private static String loopOf(Subject subject, String cause) {
    return subject.id() + " keeps causing its own runs (" + cause + ")";
  }
}
