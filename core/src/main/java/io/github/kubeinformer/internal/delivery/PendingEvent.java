package io.github.kubeinformer.internal.delivery;

import static java.util.Objects.requireNonNull;

import io.github.kubeinformer.EventCause;
import io.github.kubeinformer.EventType;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.store.StoredObject;
import java.util.Objects;
import org.jspecify.annotations.Nullable;

/**
 * What one handler is owed for one object, from its creation to its deletion. Events are not
 * queued. Changes merge into the states below, from which the event is worked out when its turn
 * comes. To keep an event from merging, later ones go to a successor.
 */
final class PendingEvent {

  private enum Owed {
    NOTHING,
    RESYNC,
    CHANGE,
    DELETION
  }

  /** One event, taken out to be delivered. */
  record Event(
      PendingEvent pending,
      EventType type,
      StoredObject state,
      @Nullable StoredObject previous,
      EventCause cause,
      boolean afterGap) {}

  private final ObjectId key;

  /** The handler is told of a deletion even if it never heard of the object. */
  private final boolean everyDeletion;

  /** The last state that the handler accepted; null if none. */
  private @Nullable StoredObject accepted;

  /**
   * The last state that the handler accepted or was called with. It stands in for a state that does
   * not fit the class.
   */
  private @Nullable StoredObject shown;

  /** The newest state that is not known to be a misfit. */
  private @Nullable StoredObject latest;

  /** The store's state. */
  private @Nullable StoredObject current;

  private Owed owed = Owed.NOTHING;
  private EventCause cause = EventCause.WATCH;
  private boolean gone;

  /** The object was there when the handler started, and no call has been attempted for it. */
  private boolean initial;

  /** What the running call accepts if it succeeds; null if none is running. */
  private @Nullable StoredObject accepting;

  /** A newer event has arrived since the running call began. */
  private boolean superseded;

  /** Whether the handler may have missed a state before the one that it is owed. */
  private boolean gap;

  /** The same as {@link #gap}, for the state of the running call. */
  private boolean gapOfCall;

  /** A change was given up, so that the handler lacks {@link #latest} although nothing is owed. */
  private boolean behind;

  /** The bytes that this event takes in the backlog. */
  private int kept;

  private @Nullable PendingEvent successor;
  private boolean hasPredecessor;

  /** The state that the successor takes for accepted. */
  private @Nullable StoredObject promised;

  /** The known state is one that the handler has accepted, or null for a new object. */
  PendingEvent(ObjectId key, @Nullable StoredObject known, boolean everyDeletion) {
    this.key = key;
    this.everyDeletion = everyDeletion;
    accepted = known;
    shown = known;
    latest = known;
    current = known;
  }

  ObjectId key() {
    return key;
  }

  /** Returns the state that the next change is a step from, or null if the object is new. */
  @Nullable StoredObject known() {
    return latest == null ? accepted : latest;
  }

  boolean isOwed() {
    return owed != Owed.NOTHING;
  }

  boolean isGone() {
    return gone;
  }

  void markGap() {
    gap = true;
  }

  /** The object was deleted before this replica had it, so the handler has accepted no state. */
  void markMissed(@Nullable StoredObject lastButOne) {
    gap = true;
    shown = lastButOne;
  }

  void markInitial() {
    initial = true;
  }

  /** Clears the mark of an initial object, and returns whether it was set. */
  boolean clearInitial() {
    boolean was = initial;
    initial = false;
    return was;
  }

  EventType type() {
    return switch (owed) {
      case DELETION -> EventType.DELETED;
      case RESYNC, NOTHING -> EventType.RESYNC;
      case CHANGE -> accepted == null ? EventType.ADDED : EventType.UPDATED;
    };
  }

  boolean isRunning() {
    return accepting != null;
  }

  /** Tells whether a change or deletion is owed that no running call is delivering. */
  boolean isWaiting() {
    return (owed == Owed.CHANGE || owed == Owed.DELETION) && (superseded || !isRunning());
  }

  /** Tells whether the store's state is all that there is to know, so that this can be dropped. */
  boolean isSettled() {
    return owed == Owed.NOTHING
        && !isRunning()
        && !hasPredecessor
        && (gone || successor != null || (Objects.equals(accepted, current) && !gap));
  }

  /** Tells whether an addition or update has not been accepted yet. */
  boolean holdsChange() {
    return owed == Owed.CHANGE;
  }

  /** Puts this event's state in the backlog, and returns whether there was room. */
  boolean keepIn(Backlog backlog) {
    kept = latest == null ? 0 : backlog.admit(latest);
    return isKept();
  }

  boolean isKept() {
    return kept > 0;
  }

  /**
   * Returns a new pending event that takes all later changes, as if this event had been accepted.
   */
  PendingEvent successor() {
    PendingEvent next = new PendingEvent(key, latest, everyDeletion);
    next.current = current;
    next.hasPredecessor = true;
    successor = next;
    promised = latest;
    return next;
  }

  /**
   * Frees this event's room in the backlog, and tells its successor, if any, what the handler has
   * really accepted.
   */
  void retire(Backlog backlog) {
    backlog.release(kept);
    kept = 0;
    if (successor != null) {
      successor.hasPredecessor = false;
      if (!Objects.equals(accepted, promised)) {
        successor.gap = true;
        successor.accepted = accepted;
        successor.shown = shown;
        successor.behind = behind;
        if (!behind && !successor.isOwed()) {
          // This state did not fit, and a change that the handler did not ask for may correct it.
          successor.replace(Owed.CHANGE, cause);
        }
      }
    }
  }

  void changed(StoredObject state, EventCause why) {
    gap |= isWaiting() || why == EventCause.RELIST;
    boolean stillAnAddition = owed == Owed.CHANGE && accepted == null && !isRunning();
    current = state;
    latest = state;
    replace(Owed.CHANGE, stillAnAddition ? cause : why);
  }

  /**
   * A change that the handler does not ask for displaces nothing. It counts as accepted if the
   * state before it does.
   */
  void changedUnasked(StoredObject state, boolean fits) {
    current = state;
    gap |= fits && isWaiting();
    if (!fits) {
      return;
    }
    latest = state;
    if (isRunning() && !superseded) {
      accepting = state;
    } else if (!behind && (owed == Owed.NOTHING || owed == Owed.RESYNC)) {
      accepted = state;
      shown = state;
    }
  }

  void deleted(StoredObject lastState, EventCause why) {
    gap |= isWaiting() || why == EventCause.RELIST;
    gone = true;
    latest = lastState;
    replace(Owed.DELETION, why);
    dropDeletionOfStranger();
  }

  void deletedUnasked() {
    gone = true;
    if (owed == Owed.RESYNC) {
      owed = Owed.NOTHING;
    }
  }

  /**
   * Returns whether a call is now owed; anything that was waiting stays. A change that was given up
   * is owed again, since a resync does not say what the handler had before.
   */
  boolean resync() {
    if (owed != Owed.NOTHING || latest == null) {
      return false;
    }
    replace(behind ? Owed.CHANGE : Owed.RESYNC, EventCause.TIMER);
    return true;
  }

  Event begin() {
    superseded = false;
    accepting = requireNonNull(latest);
    EventType type = type();
    gapOfCall = gap;
    gap = false;
    return new Event(
        this, type, accepting, type == EventType.RESYNC ? null : accepted, cause, gapOfCall);
  }

  /** The handler has taken the last state of a deleted object, whatever becomes of the deletion. */
  void accepted(StoredObject lastState) {
    accepted = lastState;
  }

  void succeeded() {
    behind = false;
    accepted = accepting;
    shown = accepting;
    accepting = null;
    if (!superseded) {
      replace(Owed.NOTHING, cause);
    }
  }

  void failed(StoredObject state) {
    gap |= gapOfCall || superseded || !state.equals(latest);
    shown = state;
    accepting = null;
  }

  /** The handler was not called, because it was stopped first. */
  void notCalled() {
    gap |= gapOfCall || superseded;
    accepting = null;
    dropDeletionOfStranger();
  }

  /**
   * The handler was not called, because the state does not fit. Falls back to the last that did.
   */
  void didNotFit(StoredObject state) {
    gap = true;
    if (state.equals(shown)) {
      shown = null;
    }
    if (state.equals(latest)) {
      latest = shown;
      if (latest == null || (owed == Owed.CHANGE && latest.equals(accepted))) {
        giveUp();
      }
    }
    notCalled();
  }

  void giveUp() {
    behind = owed == Owed.CHANGE && latest != null && !latest.equals(accepted);
    gap = true;
    replace(Owed.NOTHING, cause);
  }

  private void dropDeletionOfStranger() {
    if (!everyDeletion
        && owed == Owed.DELETION
        && accepted == null
        && shown == null
        && !isRunning()) {
      giveUp();
    }
  }

  private void replace(Owed what, EventCause why) {
    owed = what;
    cause = why;
    superseded = true;
  }
}
