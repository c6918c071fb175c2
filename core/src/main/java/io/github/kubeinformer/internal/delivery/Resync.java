package io.github.kubeinformer.internal.delivery;

import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.store.ChangeFeed;
import io.github.kubeinformer.internal.support.Strand;
import io.github.kubeinformer.internal.support.Threads;
import io.github.kubeinformer.internal.support.Timer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.Comparator;
import java.util.List;

/** Goes through the cached keys once in each period, a slice at a time. */
final class Resync {

  private static final Duration SHORTEST_STEP = Duration.ofMillis(20);
  private static final int MOST_STEPS = 1000;

  private record Item(ChangeFeed.Attachment<ShardFilter.Listener> partition, ResourceKey key) {
    static final Comparator<Item> ORDER =
        Comparator.comparing(Item::key)
            .thenComparing(item -> item.partition().listener().cluster());

    void replay() {
      partition.listener().resync(partition.store(), key);
    }
  }

  private final Duration period;
  private final Strand strand;
  private final ShardFilter filter;

  // Confined to the strand.
  private Timer.Alarm alarm = Timer.Alarm.NONE;

  Resync(Duration period, Threads threads, ShardFilter filter) {
    this.period = period;
    this.strand = new Strand(threads.engine(), threads.handlerTimer(), this::rest);
    this.filter = filter;
  }

  void start() {
    strand.execute(() -> beginRound(strand.timer().nanos()));
  }

  void stop() {
    strand.execute(() -> alarm.cancel());
  }

  private void rest() {
    alarm = strand.after(period, () -> beginRound(strand.timer().nanos()));
  }

  private void beginRound(long began) {
    beginRound(began, cachedKeys());
  }

  private void beginRound(long began, List<Item> keys) {
    long steps =
        Math.max(1, Math.min(Math.min(keys.size(), MOST_STEPS), period.dividedBy(SHORTEST_STEP)));
    step(keys, began, 1, steps);
  }

  /**
   * Keys, not objects, which would keep replaced states in memory for a whole period. Sorted, so
   * that each object has about the same place in every round.
   */
  private List<Item> cachedKeys() {
    List<Item> keys = new ArrayList<>();
    for (ChangeFeed.Attachment<ShardFilter.Listener> partition : filter.partitions()) {
      partition
          .listener()
          .keysIn(partition.store())
          .forEach(key -> keys.add(new Item(partition, key)));
    }
    keys.sort(Item.ORDER);
    return keys;
  }

  /**
   * Objects that came during the round are replayed now, or they would wait for up to two periods.
   */
  private void endRound(List<Item> replayed) {
    List<Item> keys = cachedKeys();
    keys.stream()
        .filter(entry -> Collections.binarySearch(replayed, entry, Item.ORDER) < 0)
        .forEach(Item::replay);
    beginRound(strand.timer().nanos(), keys);
  }

  private void step(List<Item> keys, long began, long step, long steps) {
    Duration due = period.multipliedBy(step).dividedBy(steps);
    alarm =
        strand.after(
            due.minus(strand.timer().since(began)),
            () -> {
              keys.subList(
                      (int) (keys.size() * (step - 1) / steps), (int) (keys.size() * step / steps))
                  .forEach(Item::replay);
              if (step < steps) {
                step(keys, began, step + 1, steps);
              } else {
                endRound(keys);
              }
            });
  }
}
