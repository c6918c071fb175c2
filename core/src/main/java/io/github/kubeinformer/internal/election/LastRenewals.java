package io.github.kubeinformer.internal.election;

import io.github.kubeinformer.ResourceKey;
import java.util.BitSet;
import java.util.OptionalLong;
import java.util.concurrent.atomic.AtomicLongArray;
import java.util.stream.IntStream;

/**
 * When another replica was last seen to renew its hold on each shard, in the timer's nanoseconds.
 * The leader's keys are a single shard. Thread-safe.
 */
final class LastRenewals {
  private static final long NEVER = Long.MIN_VALUE;

  private final AtomicLongArray times;

  LastRenewals(int count) {
    times = new AtomicLongArray(count);
    noteAll(NEVER);
  }

  void note(BitSet shards, long time) {
    shards.get(0, times.length()).stream().forEach(shard -> times.set(shard, time));
  }

  void noteAll(long time) {
    IntStream.range(0, times.length()).forEach(shard -> times.set(shard, time));
  }

  OptionalLong of(ResourceKey key) {
    long time = times.get(ShardSet.shardOf(key, times.length()));
    return time == NEVER ? OptionalLong.empty() : OptionalLong.of(time);
  }
}
