package io.github.kubeinformer.internal.election;

import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.delivery.queue.RunningCalls;
import io.github.kubeinformer.internal.support.Stages;
import io.github.kubeinformer.internal.support.Threads;
import io.github.kubeinformer.internal.support.Timer;
import java.time.Duration;
import java.util.BitSet;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.Predicate;

/** The shards that one candidacy owns, and the handler calls that run in them. Thread-safe. */
final class OwnedShards {

  private final int count;
  private final Duration patience;
  private final Threads threads;
  private final Consumer<Runnable> announcer;
  private final BiConsumer<OwnedShards, Runnable> whenCurrent;
  private final RunningCalls<ObjectId> calls = new RunningCalls<>();

  // Written under this object's lock. New calls start only in the offered shards, while running
  // calls may go on in the acting shards.
  private volatile ShardSet offered;
  private volatile ShardSet acting;
  private volatile boolean closed;

  // Guarded by this.
  private long gains;

  /** The offered shards, and those for which the caches are still catching up. */
  private ShardSet won;

  /**
   * Starts with no shards. For a leader, all keys form a single shard.
   *
   * @param announcer tells all handlers that the shards have changed, on another thread, and then
   *     runs its task
   * @param whenCurrent runs its task, on another thread, once the caches have caught up
   */
  OwnedShards(
      Role role,
      LeaseSettings settings,
      Threads threads,
      Consumer<Runnable> announcer,
      BiConsumer<OwnedShards, Runnable> whenCurrent) {
    this.count = role == Role.LEADER ? 1 : settings.shards();
    this.whenCurrent = whenCurrent;
    this.patience = settings.leaseDuration();
    this.threads = threads;
    this.announcer = announcer;
    this.offered = ShardSet.none(count);
    this.won = offered;
    this.acting = offered;
  }

  ShardSet share() {
    return offered;
  }

  boolean covers(ResourceKey key) {
    return acting.contains(key);
  }

  RunningCalls<ObjectId> calls() {
    return calls;
  }

  /** Starts no more calls, and wants no more shards. */
  void close() {
    closed = true;
    calls.close();
  }

  boolean isClosed() {
    return closed;
  }

  synchronized boolean isCatchingUp() {
    return won.size() > offered.size();
  }

  /**
   * The previous owner may have seen newer states than our caches hold, so the shards are offered
   * only once the caches have caught up.
   */
  synchronized void gain(BitSet shards) {
    long gain = ++gains;
    won = won.with(shards, gain);
    whenCurrent.accept(this, () -> offer(gain));
  }

  private synchronized void offer(long gain) {
    BitSet shards = won.from(gain);
    acting = acting.with(shards, gain);
    offered = offered.with(shards, gain);
    announcer.accept(() -> {});
  }

  /** Passes each shard to {@code whenFree} once no call runs in it, and none can start. */
  synchronized void giveUp(BitSet shards, IntConsumer whenFree) {
    won = won.with(shards, 0);
    offered = offered.with(shards, 0);
    announcer.accept(() -> shards.stream().forEach(shard -> drain(shard, whenFree)));
  }

  private void drain(int shard, IntConsumer whenFree) {
    Predicate<ObjectId> inShard = id -> ShardSet.shardOf(id.key(), count) == shard;
    // No replica serves the shard while it drains, so the wait is limited. At shutdown, Spring's
    // own timeout limits it.
    Timer.Alarm limit =
        closed ? Timer.Alarm.NONE : threads.timer().after(patience, () -> calls.interrupt(inShard));
    Stages.onDone(
        threads.handOver(calls.idle(inShard)),
        first -> {
          // A call that was being prepared may have begun since, so wait once more. No further call
          // can begin.
          stopActing(shard);
          Stages.onDone(
              threads.handOver(calls.idle(inShard)),
              second -> {
                limit.cancel();
                whenFree.accept(shard);
              });
        });
  }

  private synchronized void stopActing(int shard) {
    BitSet one = new BitSet();
    one.set(shard);
    acting = acting.with(one, 0);
  }
}
