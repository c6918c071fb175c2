package io.github.kubeinformer.internal.delivery;

import static java.util.Objects.requireNonNull;

import io.github.kubeinformer.EventCause;
import io.github.kubeinformer.EventType;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.delivery.queue.HandlerStats;
import io.github.kubeinformer.internal.delivery.queue.Outcome;
import io.github.kubeinformer.internal.delivery.queue.Priority;
import io.github.kubeinformer.internal.delivery.queue.WorkQueue;
import io.github.kubeinformer.internal.options.HandlerSettings;
import io.github.kubeinformer.internal.store.Change;
import io.github.kubeinformer.internal.store.StoredObject;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.HashMap;
import java.util.LinkedHashSet;
import java.util.Map;
import java.util.Set;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * Holds the events that one handler is owed. Each key has a line of {@link PendingEvent}s, in which
 * an earlier object of that name comes first, as does an earlier state for an every-change handler.
 * A key has an entry only while the handler has not accepted its state, and is in the work queue
 * while it is owed a call. Confined to its delivery's lock.
 */
final class Mailbox {
  /**
   * The events for deleted objects may outnumber the most objects that ever existed at once by this
   * many.
   */
  static final int MOST_DEPARTED = 10_000;

  private final HandlerSettings options;
  private final HandlerStats stats;
  private final WorkQueue<ObjectId> queue;
  private final Backlog backlog;

  /** The deleted objects that are owed a call, oldest first. */
  private final Set<PendingEvent> departed = new LinkedHashSet<>();

  private Map<ObjectId, Deque<PendingEvent>> slots = new HashMap<>();
  private int initial;
  private int living;
  private int mostLiving;

  Mailbox(DeliveryContext context, WorkQueue<ObjectId> queue) {
    this.options = context.options();
    this.stats = context.stats();
    this.backlog = new Backlog(context.limits().backlogBytes(), stats);
    this.queue = queue;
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

  /**
   * Merges a change into what its key is owed. {@code fits} says whether the new state fits the
   * class, and matters only for a change that the handler does not ask for.
   */
  void offer(String cluster, Change change, EventCause cause, boolean fits) {
    ObjectId key = new ObjectId(cluster, change.key());
    Deque<PendingEvent> slot = slot(key);
    PendingEvent pending = living(slot, key, change.before());
    if (options.isEveryChange() && pending.holdsChange() && pending.keepIn(backlog)) {
      pending = pending.successor();
      slot.addLast(pending);
    }
    boolean merges = pending.isWaiting();
    boolean asked;
    if (change.deleted()) {
      living--;
      asked = asksFor(EventType.DELETED);
      if (asked) {
        pending.deleted(change.after(), cause);
        if (options.isEveryChange()) {
          pending.keepIn(backlog);
        }
      } else {
        pending.deletedUnasked();
      }
    } else {
      living += change.before() == null ? 1 : 0;
      mostLiving = Math.max(mostLiving, living);
      asked = asksFor(pending.known(), change.after());
      if (asked) {
        pending.changed(change.after(), cause);
      } else {
        pending.changedUnasked(change.after(), fits);
      }
    }
    if (asked && merges) {
      stats.noteMerge();
    }
    if (asked && cause == EventCause.INITIAL) {
      pending.markInitial();
      initial++;
      if (hasPredecessors()) {
        pending.markGap();
      }
    }
    // Updates of a later object of this name do not hurry an earlier one's failing deletion.
    if (asked && pending.equals(slot.peekFirst())) {
      queue.supersede(key);
    } else if (asked && change.before() == null) {
      queue.hurry(key);
    }
    tidy(key, !asked ? null : cause == EventCause.INITIAL ? Priority.BACKLOG : Priority.CHANGE);
    limitDeparted(pending);
  }

  /** Takes a deletion from before this replica had the key. */
  void offerMissed(ObjectId key, Change deletion, EventCause cause) {
    living(slot(key), key, null).markMissed(deletion.before());
    living++;
    // MissedDeletions has bounded these already, by a number of objects that may be larger than
    // this mailbox has seen.
    mostLiving = Math.max(mostLiving, departed.size() + 1 - MOST_DEPARTED);
    offer(key.cluster(), deletion, cause, true);
  }

  void offerResync(String cluster, StoredObject state) {
    ObjectId key = new ObjectId(cluster, state.key());
    Deque<PendingEvent> slot = slot(key);
    boolean owed =
        slot.size() <= 1
            && slot.stream().noneMatch(PendingEvent::isGone)
            && living(slot, key, state).resync();
    tidy(key, owed ? Priority.RESYNC : null);
  }

  boolean isOverflowing() {
    return backlog.isOverflowing();
  }

  /** Returns null if the key is owed nothing. */
  PendingEvent.@Nullable Event take(ObjectId key) {
    Deque<PendingEvent> slot = slots.get(key);
    return slot == null || !slot.getFirst().isOwed() ? null : slot.getFirst().begin();
  }

  void finish(PendingEvent.Event event, Outcome outcome, boolean givenUp) {
    PendingEvent pending = event.pending();
    switch (outcome) {
      case SUCCEEDED -> pending.succeeded();
      case NOT_CALLED -> pending.notCalled();
      case SKIPPED -> pending.didNotFit(event.state());
      case FAILED, CONFLICT, TERMINAL -> pending.failed(event.state());
    }
    if (givenUp) {
      pending.giveUp();
    }
    if (outcome == Outcome.SUCCEEDED || outcome == Outcome.FAILED) {
      attempted(pending);
    }
    tidy(
        pending.key(),
        pending.isOwed() && pending.type() == EventType.RESYNC ? Priority.RESYNC : Priority.CHANGE);
    limitDeparted(pending);
  }

  /** Tells whether a key is owed an event for an object that has been deleted. */
  boolean owesDeletion(ObjectId key) {
    Deque<PendingEvent> slot = slots.get(key);
    return slot != null && slot.stream().anyMatch(pending -> pending.isGone() && pending.isOwed());
  }

  boolean hasUnattemptedInitial() {
    return initial > 0;
  }

  /**
   * Drops the keys of lost shards, under which {@code objects} objects exist. The outcome of a call
   * that is still running for one of them changes nothing.
   */
  void forget(Predicate<ObjectId> keys, int objects) {
    living -= objects;
    for (ObjectId key : slots.keySet().stream().filter(keys).toList()) {
      for (PendingEvent pending : requireNonNull(slots.remove(key))) {
        pending.giveUp();
        forget(pending);
      }
      queue.remove(key);
    }
  }

  /** Drops everything. Nothing may be offered or finished afterwards. */
  void discard() {
    slots = new HashMap<>();
    departed.clear();
  }

  /**
   * Tells whether another replica, or an earlier term, may have been called for the same objects.
   */
  private boolean hasPredecessors() {
    return options.isLeaderOnly() || options.isSharded();
  }

  private Deque<PendingEvent> slot(ObjectId key) {
    return slots.computeIfAbsent(key, none -> new ArrayDeque<>(1));
  }

  private PendingEvent living(
      Deque<PendingEvent> slot, ObjectId key, @Nullable StoredObject known) {
    if (slot.isEmpty() || slot.getLast().isGone()) {

      slot.addLast(new PendingEvent(key, known, options.isEveryChange() || hasPredecessors()));
    }
    return slot.getLast();
  }

  /**
   * Limits the events that wait for deleted objects. Those for existing objects are bounded by the
   * cache, but names can come and go without end. The limit leaves room for deleting everything at
   * once. It also counts the additions and updates of deleted objects, which a handler that ignores
   * DELETED is owed.
   */
  private void limitDeparted(PendingEvent pending) {
    if (!pending.isGone() || !pending.isOwed()) {
      return;
    }
    if (!pending.isKept()) {
      departed.add(pending);
    }
    if (departed.size() > MOST_DEPARTED + mostLiving) {
      giveUpOldest();
    }
  }

  private void giveUpOldest() {
    departed.stream()
        .filter(pending -> !pending.isRunning())
        .findFirst()
        .ifPresent(
            oldest -> {
              stats.gaveUp(
                  () -> oldest.type() + " of " + oldest.key(),
                  "as the oldest of more than 10,000 waiting events for deleted objects");
              oldest.giveUp();
              Deque<PendingEvent> slot = slot(oldest.key());
              if (!oldest.equals(slot.peekFirst()) && slot.remove(oldest)) {
                forget(oldest);
              }
              tidy(oldest.key(), null);
            });
  }

  /** Drops what is settled, and has the key in the queue if and only if it is owed a call. */
  private void tidy(ObjectId key, @Nullable Priority priority) {
    Deque<PendingEvent> slot = slot(key);
    while (!slot.isEmpty() && slot.getLast().isSettled()) {
      forget(slot.removeLast());
    }
    while (!slot.isEmpty() && slot.getFirst().isSettled()) {
      forget(slot.removeFirst());
      queue.supersede(key);
    }
    PendingEvent first = slot.peekFirst();
    if (first == null || !first.isOwed()) {
      queue.remove(key);
      if (first == null) {
        slots.remove(key);
      } else if (!first.isRunning()) {
        attempted(first);
      }
    } else if (priority != null && !first.isRunning()) {
      queue.add(key, priority);
    }
  }

  private void forget(PendingEvent pending) {
    pending.retire(backlog);
    attempted(pending);
    if (pending.isGone()) {
      departed.remove(pending);
    }
  }

  private void attempted(PendingEvent pending) {
    if (pending.clearInitial()) {
      initial--;
    }
  }
}
