package io.github.kubeinformer.internal.election;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.kubeinformer.ResourceKey;
import java.util.Arrays;
import java.util.BitSet;
import java.util.stream.IntStream;
import java.util.stream.LongStream;
import org.jspecify.annotations.Nullable;

/** The shards that a replica has at one moment. Immutable. */
public final class ShardSet {

  public static final ShardSet ALL = new ShardSet(new long[] {1});

  /**
   * For each shard, a serial number of the time it was last gained, or zero if it is not owned. So
   * a shard that was lost and regained differs from one that was kept.
   */
  private final long[] gains;

  private ShardSet(long[] gains) {
    this.gains = gains;
  }

  static ShardSet none(int count) {
    return new ShardSet(new long[count]);
  }

  /**
   * Replicas of every release must agree on this: FNV-1a of "namespace/name" in UTF-8, then the
   * last step of MurmurHash3, since FNV's high bits hardly depend on the last characters.
   */
  public static int shardOf(ResourceKey key, int count) {
    long hash = 0xcbf29ce484222325L;
    for (byte next : (key.namespace() + "/" + key.name()).getBytes(UTF_8)) {
      hash = (hash ^ (next & 0xff)) * 0x100000001b3L;
    }
    hash = (hash ^ (hash >>> 33)) * 0xff51afd7ed558ccdL;
    hash = (hash ^ (hash >>> 33)) * 0xc4ceb9fe1a85ec53L;
    hash ^= hash >>> 33;
    return (int) (((hash >>> 32) * count) >>> 32);
  }

  public boolean contains(ResourceKey key) {
    return gainOf(key) != 0;
  }

  long gainOf(ResourceKey key) {
    return gains[gains.length == 1 ? 0 : shardOf(key, gains.length)];
  }

  public int size() {
    return (int) LongStream.of(gains).filter(gain -> gain != 0).count();
  }

  /**
   * Returns the shards of this set that were held without a break until the later set was taken.
   */
  public ShardSet keptIn(ShardSet later) {
    return new ShardSet(
        IntStream.range(0, gains.length)
            .mapToLong(shard -> gains[shard] == later.gains[shard] ? gains[shard] : 0)
            .toArray());
  }

  /** Returns the shards that were gained under this serial number, and are still held. */
  BitSet from(long gain) {
    BitSet shards = new BitSet();
    IntStream.range(0, gains.length).filter(shard -> gains[shard] == gain).forEach(shards::set);
    return shards;
  }

  /**
   * Returns this set with the shards marked as gained under the serial number. Zero removes them.
   */
  ShardSet with(BitSet shards, long gain) {
    long[] changed = gains.clone();
    shards.stream().forEach(shard -> changed[shard] = gain);
    return new ShardSet(changed);
  }

  @Override
  public boolean equals(@Nullable Object other) {
    return other instanceof ShardSet share && Arrays.equals(gains, share.gains);
  }

  @Override
  public int hashCode() {
    return Arrays.hashCode(gains);
  }
}
