package io.github.kubeinformer.internal.subscription;

import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.concurrent.Strand;
import io.github.kubeinformer.internal.concurrent.Threads;
import io.github.kubeinformer.internal.concurrent.Timer;
import io.github.kubeinformer.internal.store.Store;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.List;
import java.util.Map;
import java.util.function.BiConsumer;
import java.util.function.Supplier;

/** Goes through the cached keys once in each period, a slice at a time. */
public final class Resync {

  private static final Duration SHORTEST_STEP = Duration.ofMillis(20);
  private static final int MOST_STEPS = 1000;

  private final Duration period;
  private final Strand strand;
  private final Supplier<List<Store>> stores;
  private final BiConsumer<Store, ResourceKey> replay;

  // Confined to the strand.
  private Timer.Alarm alarm = Timer.Alarm.NONE;

  public Resync(
      Duration period,
      Threads threads,
      Supplier<List<Store>> stores,
      BiConsumer<Store, ResourceKey> replay) {
    this.period = period;
    this.strand = new Strand(threads.engine(), threads.handlerTimer(), this::rest);
    this.stores = stores;
    this.replay = replay;
  }

  public void start() {
    strand.execute(() -> beginRound(strand.timer().nanos()));
  }

  public void stop() {
    strand.execute(() -> alarm.cancel());
  }

  private void rest() {
    alarm = strand.after(period, () -> beginRound(strand.timer().nanos()));
  }

  private void beginRound(long began) {
    beginRound(began, cachedKeys());
  }

  private void beginRound(long began, List<Map.Entry<Store, ResourceKey>> keys) {
    long steps =
        Math.max(1, Math.min(Math.min(keys.size(), MOST_STEPS), period.dividedBy(SHORTEST_STEP)));
    step(keys, began, 1, steps);
  }

  /**
   * Keys, not objects, which would keep replaced states in memory for a whole period. Sorted, so
   * that each object has about the same place in every round.
   */
  private List<Map.Entry<Store, ResourceKey>> cachedKeys() {
    List<Map.Entry<Store, ResourceKey>> keys = new ArrayList<>();
    for (Store store : stores.get()) {
      store.snapshot().forEach(object -> keys.add(Map.entry(store, object.key())));
    }
    keys.sort(Map.Entry.comparingByValue());
    return keys;
  }

  /**
   * Objects that came during the round are replayed now, or they would wait for up to two periods.
   */
  private void endRound(List<Map.Entry<Store, ResourceKey>> replayed) {
    List<Map.Entry<Store, ResourceKey>> keys = cachedKeys();
    keys.stream()
        .filter(
            entry -> Collections.binarySearch(replayed, entry, Map.Entry.comparingByValue()) < 0)
        .forEach(entry -> replay.accept(entry.getKey(), entry.getValue()));
    beginRound(strand.timer().nanos(), keys);
  }

  private void step(List<Map.Entry<Store, ResourceKey>> keys, long began, long step, long steps) {
    Duration due = period.multipliedBy(step).dividedBy(steps);
    alarm =
        strand.after(
            due.minus(strand.timer().since(began)),
            () -> {
              keys.subList(
                      (int) (keys.size() * (step - 1) / steps), (int) (keys.size() * step / steps))
                  .forEach(entry -> replay.accept(entry.getKey(), entry.getValue()));
              if (step < steps) {
                step(keys, began, step + 1, steps);
              } else {
                endRound(keys);
              }
            });
  }
}
