package io.github.kubeinformer.internal.election;

import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.delivery.queue.RunningCalls;
import io.github.kubeinformer.internal.delivery.queue.WorkQueue;
import io.github.kubeinformer.internal.support.Deadline;
import io.github.kubeinformer.internal.support.Stages;
import io.github.kubeinformer.internal.support.Threads;
import java.time.Duration;
import java.util.BitSet;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.function.IntConsumer;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/** The shards that one candidacy owns, and the handler calls that run in them. Thread-safe. */
final class OwnedShards {

  private final int count;
  private final Duration patience;
  private final Threads threads;
  private final Consumer<Runnable> announcer;
  private final BiConsumer<OwnedShards, Runnable> whenCurrent;
  private final RunningCalls<ObjectId> calls = new RunningCalls<>();
  private final Set<Ownership.Deletions> deletions = ConcurrentHashMap.newKeySet();
  private final CompletableFuture<Void> vacated = new CompletableFuture<>();

  // Written under this object's lock. New calls start only in the offered shards, while running
  // calls may go on in the acting shards.
  private volatile ShardSet offered;
  private volatile ShardSet acting;
  private volatile boolean closed;
  private volatile @Nullable Deadline vacateBy;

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

  long gainOf(ResourceKey key) {
    return acting.gainOf(key);
  }

  void track(WorkQueue<ObjectId> queue, Ownership.Deletions owed) {
    deletions.add(owed);
    Stages.onDone(queue.terminated(), failure -> deletions.remove(owed));
    calls.track(queue);
  }

  /** Delivers the waiting deletions, closes, and waits for the running calls. */
  void vacate(Deadline deadline) {
    vacateBy = deadline;
    afterDeletions(
        any -> true,
        deadline,
        () -> {
          close();
          afterCalls(any -> true, deadline, () -> vacated.complete(null));
        });
  }

  /** The Lease is lost, so waiting for a call would protect nothing. */
  void evict() {
    close();
    // This interrupts the calls, logs those that go on, and keeps a shutdown from waiting for them.
    afterCalls(any -> true, Deadline.now(threads.timer()), () -> {});
    vacated.complete(null);
  }

  /** Completes when the Lease has no call left to protect. */
  CompletableFuture<Void> whenVacated() {
    return vacated;
  }

  /** Starts no more calls, and wants no more shards. */
  private void close() {
    closed = true;
    calls.close();
    announcer.accept(() -> {});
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

  /**
   * Passes each shard to {@code whenFree} once its waiting deletions are delivered, no call runs in
   * it, and none can start. Each of the two waits is limited.
   */
  void giveUp(BitSet shards, IntConsumer whenFree) {
    afterDeletions(
        id -> shards.get(shardOf(id)),
        Deadline.after(patience, threads.timer()),
        () -> stopOffering(shards, () -> shards.stream().forEach(shard -> drain(shard, whenFree))));
  }

  private synchronized void stopOffering(BitSet shards, Runnable then) {
    won = won.with(shards, 0);
    offered = offered.with(shards, 0);
    announcer.accept(then);
  }

  private void drain(int shard, IntConsumer whenFree) {
    Predicate<ObjectId> inShard = id -> shardOf(id) == shard;
    // No replica serves the shard while it drains. A shutdown has a deadline of its own.
    Deadline deadline =
        Objects.requireNonNullElseGet(vacateBy, () -> Deadline.after(patience, threads.timer()));
    afterCalls(
        inShard,
        deadline,
        () -> {
          // A call that was being prepared may have begun since, so wait once more. No further call
          // can begin.
          stopActing(shard);
          afterCalls(inShard, deadline, () -> whenFree.accept(shard));
        });
  }

  private void afterDeletions(Predicate<ObjectId> keys, Deadline deadline, Runnable then) {
    Stages.onDone(
        threads.handOver(Stages.all(deletions.stream().map(owed -> owed.deliver(keys, deadline)))),
        failure -> then.run());
  }

  private void afterCalls(Predicate<ObjectId> keys, Deadline deadline, Runnable then) {
    Stages.onDone(threads.handOver(calls.drain(keys, deadline)), failure -> then.run());
  }

  private int shardOf(ObjectId id) {
    return ShardSet.shardOf(id.key(), count);
  }

  private synchronized void stopActing(int shard) {
    BitSet one = new BitSet();
    one.set(shard);
    acting = acting.with(one, 0);
  }
}
