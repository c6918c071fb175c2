package io.github.kubeinformer.internal.reconcile;

import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.informer.tracking.Cause;
import io.github.kubeinformer.internal.informer.tracking.ReadSet;
import io.github.kubeinformer.internal.reconcile.write.CacheLags;
import io.github.kubeinformer.internal.reconcile.write.NextRun;
import io.github.kubeinformer.internal.reconcile.write.OwnerCheck;
import io.github.kubeinformer.internal.reconcile.write.RunContext;
import io.github.kubeinformer.internal.reconcile.write.WriteLog;
import io.github.kubeinformer.internal.store.StoredObject;
import io.github.kubeinformer.internal.support.BackOff;
import io.github.kubeinformer.internal.support.Timer;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Comparator;
import java.util.List;
import java.util.Objects;
import java.util.Optional;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One object of one reconciler, from its first run to its going. There is one for every object, so
 * each field counts. Confined to its delivery's lock; a run takes what it needs at its beginning.
 */
final class ReconcileState implements CacheLags.Waiter {
  /** Where the object is. */
  enum Presence {
    CACHED,
    /** It has left the informer with our finalizer still on it. */
    DEPARTED,
    /** A search has found it outside the selectors, with our finalizer. Only its name is known. */
    FOUND
  }

  /** Hears what happens to an object between and during its runs. */
  interface Listener {
    void changed(ReconcileState entry, Cause cause);

    void cacheCaughtUp(ReconcileState entry);
  }

  private static final BackOff POLLS =
      new BackOff(Duration.ofSeconds(1), Duration.ofSeconds(30), 0.1);

  private final ObjectId id;
  private final Listener listener;
  private final ReadSet dependencies = new ReadSet(this);
  private final WriteLog log = new WriteLog();
  private final LoopGuard loop = new LoopGuard();

  private final Presence presence;

  private StoredObject state;

  private @Nullable Cause due;
  private @Nullable Cause lastCause;
  private @Nullable String outcome;
  private Timer.@Nullable Alarm timer;
  private long timerDue;
  private boolean initial;
  private boolean cleaningUp;
  private boolean succeeded;
  private boolean remarked;
  private boolean orphaning;
  private byte polls;
  private byte conflicts;

  /** Its last run has sent a write. */
  private boolean wrote;

  private long newerVersion = -1;

  /** A run has tried to add our finalizer, which the cache may never get to show. */
  private volatile boolean finalized;

  ReconcileState(ObjectId id, StoredObject state, Presence presence, Listener listener) {
    this.id = id;
    this.state = state;
    this.presence = presence;
    this.listener = listener;
  }

  /** Thread-safe. */
  @Override
  public void changed(Cause cause) {
    listener.changed(this, cause);
  }

  /** Thread-safe. */
  @Override
  public void cacheCaughtUp() {
    listener.cacheCaughtUp(this);
  }

  ObjectId id() {
    return id;
  }

  StoredObject state() {
    return state;
  }

  void setState(StoredObject changed) {
    state = changed;
  }

  Presence presence() {
    return presence;
  }

  boolean hasDeparted() {
    return presence != Presence.CACHED;
  }

  /** Thread-safe. */
  void noteFinalizer() {
    finalized = true;
  }

  boolean wasGivenFinalizer() {
    return finalized;
  }

  void noteOrphaning() {
    orphaning = true;
  }

  /** Tells whether some state of it has shown a deletion that orphans its children. */
  boolean isOrphaning() {
    return orphaning;
  }

  /** Tells whether its last run was a clean-up. */
  boolean wasCleaningUp() {
    return cleaningUp;
  }

  /** Tells whether its last run has left work undone, and a timer will have it try again. */
  boolean awaitsRetry() {
    return timer != null && !succeeded;
  }

  /** Returns true only once. Called by its run. */
  boolean isFirstRemark() {
    boolean first = !remarked;
    remarked = true;
    return first;
  }

  /** See {@link OwnerCheck#newerVersion}. */
  long newerVersion() {
    return newerVersion;
  }

  /** Returns when a run has asked for the next. Polls that follow each other grow rarer. */
  Optional<Duration> delayAfter(NextRun next) {
    polls = next.polls() ? (byte) Math.min(polls + 1, Byte.MAX_VALUE) : 0;
    return Stream.concat(
            next.delay().stream(), polls == 0 ? Stream.empty() : Stream.of(POLLS.after(polls)))
        .min(Comparator.naturalOrder());
  }

  /** Returns how many runs in a row have met a conflict, this one included. */
  int countConflicts(boolean again) {
    conflicts = again ? (byte) Math.min(conflicts + 1, Byte.MAX_VALUE) : 0;
    return conflicts;
  }

  /** Tells whether a cause could be another controller's answer to what the last run wrote. */
  boolean mayAnswerOwnWrite(Cause cause) {
    return wrote && log.concerns(cause);
  }

  /**
   * Tells whether a cause concerns this object alone, and not all that have read the same thing.
   */
  boolean isOwnOrChild(Cause cause) {
    return id.equals(cause.object()) || log.concerns(cause);
  }

  ReadSet dependencies() {
    return dependencies;
  }

  LoopGuard loop() {
    return loop;
  }

  WriteLog log() {
    return log;
  }

  /** Returns whether it was there when the reconciler started, and had not been attempted. */
  boolean setInitial(boolean isInitial) {
    boolean was = initial;
    initial = isInitial;
    return was;
  }

  /**
   * Keeps the first of the causes that merge. Returns whether it is about what the last one was.
   */
  boolean becomeDue(Cause cause) {
    due = Objects.requireNonNullElse(due, cause);
    return lastCause != null && cause.isAbout(lastCause.subject(), lastCause.object());
  }

  /** A retry has the cause of the run that failed. */
  Optional<Cause> beginRun() {
    lastCause = due == null ? lastCause : due;
    due = null;
    outcome = "running";
    setTimer(null, 0);
    dependencies.beginRun();
    log.beginRun();
    return Optional.ofNullable(lastCause);
  }

  /** Returns the waits for caches that nobody needs any more. */
  List<WriteLog.Lag> endRun(RunResult result, RunContext run) {
    outcome = result.toString();
    succeeded = result instanceof RunResult.Reconciled it && it.verdict().good();
    wrote = run.writer().hasWritten();
    cleaningUp = run.ownerCheck().isCleaningUp();
    newerVersion = run.ownerCheck().newerVersion();
    dependencies.endRun(result.isOrderly());
    return log.endRun(result.isWhole(), run.reads()::hasRead);
  }

  /** The time is in the nanoseconds of the timer that the alarm is on. */
  void setTimer(Timer.@Nullable Alarm alarm, long dueAt) {
    if (timer != null) {
      timer.cancel();
    }
    timer = alarm;
    timerDue = dueAt;
  }

  void close() {
    setTimer(null, 0);
    dependencies.close();
  }

  Explanation explain(boolean waiting, Optional<String> obstacle, long now) {
    String next = "nothing until a change";
    if (due != null) {
      next = (loop.isSlowed() ? "a slowed run" : "a run") + ", because " + due;
    } else if (waiting) {
      next = "a retry";
    } else if (timer != null) {
      next = "a run in " + Duration.ofNanos(timerDue - now).truncatedTo(ChronoUnit.SECONDS);
    }
    return new Explanation(
        Optional.ofNullable(lastCause).map(Cause::toString),
        Optional.ofNullable(outcome),
        dependencies.describe(),
        next + obstacle.filter(any -> waiting).map(why -> "; but " + why).orElse(""));
  }
}
