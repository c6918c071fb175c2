package io.github.kubeinformer.internal.delivery;

import io.github.kubeinformer.EventCause;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.delivery.queue.HandlerStats;
import io.github.kubeinformer.internal.store.Change;
import io.github.kubeinformer.internal.store.ChangeFeed;
import io.github.kubeinformer.internal.store.PartitionId;
import io.github.kubeinformer.internal.store.Store;
import io.github.kubeinformer.internal.store.StoredObject;
import io.github.kubeinformer.internal.support.Timer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.function.Function;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * The deletions that a leader-only or sharded handler has not been given on this replica, kept for
 * when it takes over: the previous owner may have ended before it delivered them. Thread-safe, but
 * {@link #follow} and {@link #close} are confined to the control lock.
 */
final class MissedDeletions {

  /** How long before its last sign of life an owner may have begun to owe a deletion. */
  private static final Duration BACKLOG = Duration.ofMinutes(5);

  private static final Duration BETWEEN_SWEEPS = Duration.ofMinutes(1);

  /** One deletion, seen at a time in the timer's nanoseconds. */
  record Deletion(PartitionId partition, Change change, EventCause cause, long seenAt) {
    ObjectId id() {
      return new ObjectId(partition.cluster(), change.key());
    }
  }

  private final Function<ResourceKey, OptionalLong> sightings;
  private final Duration sightingLag;
  private final HandlerStats stats;
  private final Timer timer;
  private Runnable unsubscribe = () -> {};

  // Guarded by this.
  /** Oldest first, each with whether another object has had its name since. */
  private final Map<Deletion, Boolean> kept = new LinkedHashMap<>();

  private final Map<ObjectId, List<Deletion>> byName = new HashMap<>();
  private @Nullable Deletion lastDropped;
  private int living;
  private int mostLiving;
  private Timer.@Nullable Alarm sweep;

  /**
   * Makes one that listens to no store yet.
   *
   * @param sightings when another replica was last seen to renew its hold on a key
   * @param sightingLag how long after a renewal that may be
   */
  MissedDeletions(
      Function<ResourceKey, OptionalLong> sightings,
      Duration sightingLag,
      HandlerStats stats,
      Timer timer) {
    this.sightings = sightings;
    this.sightingLag = sightingLag;
    this.stats = stats;
    this.timer = timer;
  }

  /** Call it before a delivery subscribes, so that a deletion is noted before it is delivered. */
  void follow(ChangeFeed feed, String cluster) {
    unsubscribe =
        feed.<Store.Listener>subscribe(
                cluster,
                partition -> (changes, cause) -> note(partition, changes, cause),
                (listener, store) -> store.listen(listener, Map.of(), EventCause.INITIAL))
            ::close;
  }

  void close() {
    unsubscribe.run();
    clear();
  }

  synchronized void clear() {
    kept.clear();
    byName.clear();
    lastDropped = null;
    Optional.ofNullable(sweep).ifPresent(Timer.Alarm::cancel);
    sweep = null;
  }

  /** Says that this replica's handler is done with a deletion. */
  synchronized void delivered(ObjectId id, StoredObject state) {
    List.copyOf(byName.getOrDefault(id, List.of())).stream()
        .filter(deletion -> deletion.change().after().hasSameUid(state))
        .forEach(this::forget);
  }

  /** Returns what a new owner of some keys has to deliver from some partitions, oldest first. */
  synchronized List<Deletion> owed(
      Predicate<PartitionId> partitions, Predicate<ResourceKey> gained) {
    Deletion dropped = lastDropped;
    if (dropped != null && isNewerThanSighting(dropped, sightingLag)) {
      stats.gaveUp(
          () -> "DELETED of " + dropped.id() + " and earlier ones",
          "as the oldest of more than 10,000 deletions during a hand-over");
    }
    lastDropped = null;
    return kept.keySet().stream()
        .filter(
            deletion ->
                partitions.test(deletion.partition())
                    && gained.test(deletion.change().key())
                    && isOwed(deletion))
        .toList();
  }

  private synchronized void note(PartitionId partition, List<Change> changes, EventCause cause) {
    for (Change change : changes) {
      if (change.deleted()) {
        living--;
        keep(new Deletion(partition, change, cause, timer.nanos()));
      } else if (change.before() == null) {
        mostLiving = Math.max(mostLiving, ++living);
        ObjectId id = new ObjectId(partition.cluster(), change.key());
        // An object that left the selectors and is back needs no deletion.
        delivered(id, change.after());
        byName.getOrDefault(id, List.of()).forEach(earlier -> kept.put(earlier, true));
      }
    }
  }

  private void keep(Deletion deletion) {
    kept.put(deletion, false);
    byName.computeIfAbsent(deletion.id(), none -> new ArrayList<>(1)).add(deletion);
    if (kept.size() > Mailbox.MOST_DEPARTED + mostLiving) {
      lastDropped = kept.keySet().iterator().next();
      forget(lastDropped);
    }
    if (sweep == null) {
      sweep = timer.after(BETWEEN_SWEEPS, this::sweep);
    }
  }

  private synchronized void sweep() {
    kept.keySet().stream().filter(deletion -> !isOwed(deletion)).toList().forEach(this::forget);
    lastDropped =
        lastDropped != null && isNewerThanSighting(lastDropped, sightingLag) ? lastDropped : null;
    sweep = kept.isEmpty() ? null : timer.after(BETWEEN_SWEEPS, this::sweep);
  }

  /**
   * A handler that cleans up by name would destroy what the previous owner made for the name's next
   * object. So such a deletion is repeated only if that owner may have been gone by then.
   */
  private boolean isOwed(Deletion deletion) {
    return isNewerThanSighting(
        deletion, kept.getOrDefault(deletion, false) ? sightingLag : BACKLOG);
  }

  private boolean isNewerThanSighting(Deletion deletion, Duration margin) {
    return sightings.apply(deletion.change().key()).orElse(deletion.seenAt()) - deletion.seenAt()
        <= margin.toNanos();
  }

  private void forget(Deletion deletion) {
    kept.remove(deletion);
    byName.computeIfPresent(
        deletion.id(), (id, ofName) -> ofName.remove(deletion) && ofName.isEmpty() ? null : ofName);
  }
}
