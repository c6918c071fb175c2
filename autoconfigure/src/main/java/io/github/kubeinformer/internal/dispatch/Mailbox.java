package io.github.kubeinformer.internal.dispatch;

import static java.util.Objects.requireNonNull;

import io.github.kubeinformer.EventCause;
import io.github.kubeinformer.EventType;
import io.github.kubeinformer.HandlerOptions;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.concurrent.Timer;
import io.github.kubeinformer.internal.store.Change;
import io.github.kubeinformer.internal.store.StoredObject;
import io.github.kubeinformer.internal.text.Text;
import java.time.Duration;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * One handler's waiting events, by key. It refers to stored bytes, and has an entry only for an
 * object whose state the handler has not accepted. Guarded by its delivery's lock.
 */
final class Mailbox {

  private static final int MOST_FAILED_DELETIONS = 10_000;

  /** One event, taken out to be delivered. */
  record Letter(
      Slot slot,
      Pending pending,
      EventType type,
      StoredObject state,
      @Nullable StoredObject previous,
      EventCause cause,
      int attempt) {}

  private final HandlerOptions options;
  private final BiFunction<Duration, Runnable, Timer.Alarm> later;
  private final Lanes lanes = new Lanes();
  private final Map<Pending, Slot> failedDeletions = new LinkedHashMap<>();
  private final Journal journal;
  private Map<ResourceKey, Slot> slots = new HashMap<>();
  private int initial;

  /** {@code later} runs a task under the delivery's lock after a delay. */
  Mailbox(
      HandlerOptions options, Journal journal, BiFunction<Duration, Runnable, Timer.Alarm> later) {
    this.options = options;
    this.journal = journal;
    this.later = later;
  }

  /** Tells whether the handler asks for the step from one state to the next. Needs no lock. */
  boolean asksFor(@Nullable StoredObject before, StoredObject after) {
    if (before == null) {
      return asksFor(EventType.ADDED);
    }
    return asksFor(EventType.UPDATED)
        && !(options.skipsStatusUpdates() && before.hasSameIntent(after));
  }

  boolean asksFor(EventType type) {
    return options.types().isEmpty() || options.types().contains(type);
  }

  /** {@code fits} matters only for a change that the handler does not ask for. */
  void offer(Change change, EventCause cause, boolean fits) {
    Slot slot = slots.computeIfAbsent(change.key(), Slot::new);
    Pending pending = living(slot, change.before());
    boolean merges = pending.isWaiting();
    boolean asked;
    if (change.deleted()) {
      asked = asksFor(EventType.DELETED);
      if (asked) {
        pending.deleted(change.after(), cause);
      } else {
        pending.deletedUnasked();
      }
    } else {
      StoredObject known = pending.latest == null ? pending.accepted : pending.latest;
      asked = asksFor(known, change.after());
      if (asked) {
        pending.changed(change.after(), cause);
      } else {
        pending.changedUnasked(change.after(), fits);
      }
    }
    if (asked && merges) {
      journal.noteMerge();
    }
    if (asked && cause == EventCause.INITIAL) {
      pending.initial = true;
      initial++;
    }
    // Updates of a later object of this name do not hurry an earlier one's failing deletion.
    if (asked && (pending.equals(slot.objects.peekFirst()) || change.before() == null)) {
      slot.cancelRetry();
    }
    noteIfFailedDeletion(slot, pending);
    tidy(
        slot,
        !asked ? null : cause == EventCause.INITIAL ? Lanes.Lane.BACKLOG : Lanes.Lane.CHANGES);
  }

  void offerResync(StoredObject state) {
    Slot slot = slots.computeIfAbsent(state.key(), Slot::new);
    boolean owed =
        slot.objects.size() <= 1
            && slot.objects.stream().noneMatch(pending -> pending.gone)
            && living(slot, state).resync();
    tidy(slot, owed ? Lanes.Lane.RESYNC : null);
  }

  boolean hasMail() {
    return !lanes.isEmpty();
  }

  @Nullable Letter take() {
    Slot slot = lanes.poll();
    if (slot == null) {
      return null;
    }
    journal.waitedSince(slot.since);
    Pending pending = slot.objects.getFirst();
    EventType type = pending.type();
    StoredObject previous = type == EventType.UPDATED ? pending.accepted : null;
    return new Letter(
        slot, pending, type, pending.begin(), previous, pending.cause, pending.failures + 1);
  }

  void finish(Letter letter, Delivery.Outcome outcome) {
    Pending pending = letter.pending();
    switch (outcome) {
      case SUCCEEDED -> pending.succeeded();
      case NOT_CALLED -> pending.notCalled();
      case DID_NOT_FIT -> pending.didNotFit(letter.state());
      case FAILED -> {
        if (pending.failed(letter.state())) {
          retryOrGiveUp(letter.slot(), pending);
        }
      }
    }
    if (outcome == Delivery.Outcome.SUCCEEDED || outcome == Delivery.Outcome.FAILED) {
      attempted(pending);
    }
    tidy(
        letter.slot(),
        pending.owed == Pending.Owed.RESYNC ? Lanes.Lane.RESYNC : Lanes.Lane.CHANGES);
  }

  boolean hasUnattemptedInitial() {
    return initial > 0;
  }

  Stream<ResourceKey> keys(Predicate<Pending> test) {
    return slots.values().stream()
        .filter(slot -> slot.objects.stream().anyMatch(test))
        .map(slot -> slot.key);
  }

  /** Drops everything. Nothing may be offered or finished afterwards. */
  void discard() {
    for (Slot slot : slots.values()) {
      slot.cancelRetry();
      lanes.remove(slot);
    }
    slots = new HashMap<>();
    failedDeletions.clear();
  }

  private static Pending living(Slot slot, @Nullable StoredObject known) {
    if (slot.objects.isEmpty() || slot.objects.getLast().gone) {
      slot.objects.addLast(new Pending(known));
    }
    return slot.objects.getLast();
  }

  private void retryOrGiveUp(Slot slot, Pending pending) {
    if (pending.failures == options.maxAttempts()) {
      giveUp(slot, pending, "after " + Text.count(pending.failures, "attempt"));
      return;
    }
    if (pending.backOff == null) {
      pending.backOff = Delivery.backOff();
    }
    Lanes.Lane lane = pending.owed == Pending.Owed.RESYNC ? Lanes.Lane.RESYNC : Lanes.Lane.BACKLOG;
    slot.retry =
        later.apply(
            Duration.ofMillis(pending.backOff.nextBackOff()),
            () -> {
              slot.retry = null;
              tidy(slot, lane);
            });
    noteIfFailedDeletion(slot, pending);
  }

  /** Also counts a failing event for a deleted object, which a handler that ignores DELETED has. */
  private void noteIfFailedDeletion(Slot slot, Pending pending) {
    if (!pending.gone || pending.failures == 0) {
      return;
    }
    failedDeletions.putIfAbsent(pending, slot);
    if (failedDeletions.size() > MOST_FAILED_DELETIONS) {
      Pending oldest =
          failedDeletions.keySet().stream()
              .filter(failed -> !failed.isRunning())
              .findFirst()
              .orElse(pending);
      Slot itsSlot = requireNonNull(failedDeletions.get(oldest));
      giveUp(itsSlot, oldest, "as the oldest of more than 10,000 failed deletions");
      tidy(itsSlot, null);
    }
  }

  private void giveUp(Slot slot, Pending pending, String why) {
    journal.gaveUp(() -> pending.type() + " of " + Text.quoted(slot.key), why);
    pending.giveUp();
    slot.cancelRetry();
  }

  /**
   * Drops what is settled, and puts the slot in line if it is owed a call that nothing holds up.
   */
  private void tidy(Slot slot, Lanes.@Nullable Lane lane) {
    while (!slot.objects.isEmpty() && slot.objects.getLast().isSettled()) {
      forget(slot.objects.removeLast());
    }
    while (!slot.objects.isEmpty() && slot.objects.getFirst().isSettled()) {
      forget(slot.objects.removeFirst());
      slot.cancelRetry();
    }
    Pending first = slot.objects.peekFirst();
    if (first == null || first.owed == Pending.Owed.NOTHING) {
      slot.cancelRetry();
      lanes.remove(slot);
      if (first == null) {
        slots.remove(slot.key, slot);
      } else if (!first.isRunning()) {
        attempted(first);
      }
    } else if (!first.isRunning() && slot.retry == null && (lane != null || slot.lane == null)) {
      slot.since = slot.lane == null ? journal.nanos() : slot.since;
      lanes.add(slot, lane == null ? Lanes.Lane.CHANGES : lane);
    }
  }

  private void forget(Pending pending) {
    attempted(pending);
    failedDeletions.remove(pending);
  }

  private void attempted(Pending pending) {
    if (pending.initial) {
      pending.initial = false;
      initial--;
    }
  }
}
