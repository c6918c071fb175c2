package io.github.kubeinformer.internal.reconcile;

import io.github.kubeinformer.internal.concurrent.Timer;
import io.github.kubeinformer.internal.resource.ObjectId;
import io.github.kubeinformer.internal.store.StoredObject;
import io.github.kubeinformer.internal.tracking.Cause;
import io.github.kubeinformer.internal.tracking.Dependents;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.BiConsumer;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * One object of one reconciler, from its first run to its going. There is one for every object, so
 * each field counts. Confined to its delivery's lock; a run takes what it needs at its beginning.
 */
final class Subject implements Dependents.Dependent {
  private final ObjectId id;
  private final BiConsumer<Subject, Cause> whenCaused;
  private final Dependencies dependencies = new Dependencies(this);
  private final LoopGuard loop = new LoopGuard();

  /** It has left the informer with our finalizer still on it. */
  private final boolean departed;

  private StoredObject state;
  private Map<Address, WriteMemo> memos = Map.of();
  private @Nullable OwnWrites writes;
  private @Nullable Cause due;
  private @Nullable Cause lastCause;
  private @Nullable String outcome;
  private Timer.@Nullable Alarm timer;
  private long timerDue;
  private boolean initial;

  Subject(
      ObjectId id, StoredObject state, boolean departed, BiConsumer<Subject, Cause> whenCaused) {
    this.id = id;
    this.state = state;
    this.departed = departed;
    this.whenCaused = whenCaused;
  }

  /** Thread-safe. */
  @Override
  public void changed(Cause cause) {
    whenCaused.accept(this, cause);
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

  boolean hasDeparted() {
    return departed;
  }

  Dependencies dependencies() {
    return dependencies;
  }

  LoopGuard loop() {
    return loop;
  }

  Map<Address, WriteMemo> memos() {
    return memos;
  }

  /** Returns whether it was there when the reconciler started, and had not been attempted. */
  boolean setInitial(boolean isInitial) {
    boolean was = initial;
    initial = isInitial;
    return was;
  }

  OwnWrites writes(Supplier<OwnWrites> factory) {
    writes = Objects.requireNonNullElseGet(writes, factory);
    return writes;
  }

  /** Call between runs. */
  void dropWritesIfSeen() {
    writes = writes == null || writes.isEmpty() ? null : writes;
  }

  boolean isOwn(Cause cause) {
    return writes != null && writes.absorbs(cause);
  }

  Duration holdForWrites() {
    return writes == null ? Duration.ZERO : writes.hold();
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
    return Optional.ofNullable(lastCause);
  }

  void endRun(String how, boolean succeeded, Map<Address, WriteMemo> remembered) {
    outcome = how;
    memos = Map.copyOf(remembered);
    dependencies.endRun(succeeded);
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

  Explanation explain(boolean waiting, long now) {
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
        next);
  }
}
