package io.github.kubeinformer.internal.dispatch;

import static java.util.Objects.requireNonNull;

import io.github.kubeinformer.EventCause;
import io.github.kubeinformer.EventType;
import io.github.kubeinformer.internal.store.StoredObject;
import java.util.Objects;
import org.jspecify.annotations.Nullable;
import org.springframework.util.backoff.BackOffExecution;

/**
 * What one handler is owed for one object, from its creation to its deletion. This is the merging
 * table: an event is not queued, but worked out from these states when its turn comes.
 */
final class Pending {

  enum Owed {
    NOTHING,
    RESYNC,
    CHANGE,
    DELETION
  }

  /** The last state that the handler accepted; null if none. */
  @Nullable StoredObject accepted;

  /** The last state that it accepted or was called with: the fallback for one that does not fit. */
  @Nullable StoredObject shown;

  /** The newest state that is not known to be a misfit. */
  @Nullable StoredObject latest;

  /** The store's state. */
  @Nullable StoredObject current;

  Owed owed = Owed.NOTHING;
  EventCause cause = EventCause.WATCH;
  boolean gone;

  /** It was there when the handler started, and has not been attempted. */
  boolean initial;

  int failures;
  @Nullable BackOffExecution backOff;

  /** What the running call accepts if it succeeds; null if none is running. */
  private @Nullable StoredObject accepting;

  /** A newer event has arrived since the running call began. */
  private boolean superseded;

  /** The known state is one that the handler has accepted, or null for a new object. */
  Pending(@Nullable StoredObject known) {
    accepted = known;
    shown = known;
    latest = known;
    current = known;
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
    return owed == Owed.NOTHING && !isRunning() && (gone || Objects.equals(accepted, current));
  }

  void changed(StoredObject state, EventCause why) {
    boolean stillAnAddition = owed == Owed.CHANGE && accepted == null && !isRunning();
    current = state;
    latest = state;
    replace(Owed.CHANGE, stillAnAddition ? cause : why);
  }

  /** A change that the handler does not ask for counts as accepted, and displaces nothing. */
  void changedUnasked(StoredObject state, boolean fits) {
    current = state;
    if (!fits) {
      return;
    }
    latest = state;
    if (isRunning() && !superseded) {
      accepting = state;
    } else if (owed == Owed.NOTHING || owed == Owed.RESYNC) {
      accepted = state;
      shown = state;
    }
  }

  void deleted(StoredObject lastState, EventCause why) {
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

  /** Returns whether a resync is now owed; anything that was waiting stays. */
  boolean resync() {
    if (owed != Owed.NOTHING || latest == null) {
      return false;
    }
    replace(Owed.RESYNC, EventCause.TIMER);
    return true;
  }

  StoredObject begin() {
    superseded = false;
    accepting = requireNonNull(latest);
    return accepting;
  }

  void succeeded() {
    accepted = accepting;
    shown = accepting;
    accepting = null;
    if (!superseded) {
      giveUp();
    }
  }

  /** Returns whether the failed event is still what is owed, rather than a newer one. */
  boolean failed(StoredObject state) {
    shown = state;
    accepting = null;
    if (superseded || owed == Owed.NOTHING) {
      return false;
    }
    failures++;
    return true;
  }

  /** The handler was not called, because it was stopped first. */
  void notCalled() {
    accepting = null;
    dropDeletionOfStranger();
  }

  /**
   * The handler was not called, because the state does not fit. Falls back to the last that did.
   */
  void didNotFit(StoredObject state) {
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
    replace(Owed.NOTHING, cause);
  }

  private void dropDeletionOfStranger() {
    if (owed == Owed.DELETION && accepted == null && shown == null && !isRunning()) {
      giveUp();
    }
  }

  private void replace(Owed what, EventCause why) {
    owed = what;
    cause = why;
    superseded = true;
    failures = 0;
    backOff = null;
  }
}
