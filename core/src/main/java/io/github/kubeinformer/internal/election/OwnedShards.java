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

/** The keys that one candidacy has, and the calls that run on them. Thread-safe. */
final class OwnedShards {

  private final int count;
  private final Duration patience;
  private final Threads threads;
  private final Consumer<Runnable> announcer;
  private final BiConsumer<OwnedShards, Runnable> whenCurrent;
  private final RunningCalls<ObjectId> calls = new RunningCalls<>();

  // Written under this object's lock. Calls start on the first; those that run may act on the
  // second.
  private volatile ShardSet offered;
  private volatile ShardSet acting;
  private volatile boolean closed;

  // Guarded by this.
  private long gains;

  /** The offered shards, and those for which the caches are still catching up. */
  private ShardSet won;

  /**
   * Makes one that has nothing yet. The leader's keys are a single shard.
   *
   * @param announcer has all handlers notice the share, on another thread, and then runs its task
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

  /** The previous owner may have seen more than the caches have, so calls wait for those. */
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

  /** Tells of each shard once no call runs in it, and none can start. */
  synchronized void giveUp(BitSet shards, IntConsumer whenFree) {
    won = won.with(shards, 0);
    offered = offered.with(shards, 0);
    announcer.accept(() -> shards.stream().forEach(shard -> drain(shard, whenFree)));
  }

  private void drain(int shard, IntConsumer whenFree) {
    Predicate<ObjectId> inShard = id -> ShardSet.shardOf(id.key(), count) == shard;
    // Nobody serves the shard meanwhile. At shutdown, the context has a limit of its own.
    Timer.Alarm limit =
        closed ? Timer.Alarm.NONE : threads.timer().after(patience, () -> calls.interrupt(inShard));
    Stages.onDone(
        threads.handOver(calls.idle(inShard)),
        first -> {
          // A call that was being prepared may have begun since. It is the last.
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
