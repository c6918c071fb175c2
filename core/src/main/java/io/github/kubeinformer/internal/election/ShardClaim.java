package io.github.kubeinformer.internal.election;

import io.github.kubeinformer.internal.support.Text;
import java.util.BitSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * What a replica's Lease says about shards, which replicas of every release read and write.
 *
 * @param count how many shards the replica cuts the work into
 * @param standing whether the replica wants its part of the shards
 * @param disabled whether it cannot do some of the work, and so stands only if all replicas are so
 * @param shards the shards that the replica has, or is about to take or give up; must not be
 *     modified
 */
public record ShardClaim(int count, boolean standing, boolean disabled, BitSet shards) {

  static final ShardClaim NONE = new ShardClaim(0, false, false, new BitSet());

  /** The label of all shard Leases, whose value is the application's Lease name. */
  public static final String LABEL = "kubeinformer.github.io/shards-of";

  private static final String COUNT = "kubeinformer.github.io/shard-count";
  private static final String STANDING = "kubeinformer.github.io/standing";
  private static final String DISABLED = "kubeinformer.github.io/disabled";
  private static final String SHARDS = "kubeinformer.github.io/shards";

  static ShardClaim of(JsonNode lease) {
    JsonNode notes = lease.at("/metadata/annotations");
    BitSet shards = new BitSet();
    Stream.of(notes.path(SHARDS).asString("").split(",", -1))
        .mapToLong(Text::number)
        .filter(shard -> shard >= 0 && shard < LeaseSettings.MOST_SHARDS)
        .forEach(shard -> shards.set((int) shard));
    return new ShardClaim(
        Math.max(0, Math.min(notes.path(COUNT).asInt(0), LeaseSettings.MOST_SHARDS)),
        notes.path(STANDING).asBoolean(false),
        notes.path(DISABLED).asBoolean(false),
        shards);
  }

  void writeTo(ObjectNode metadata, String application) {
    metadata.putObject("labels").put(LABEL, application);
    metadata
        .putObject("annotations")
        .put(COUNT, Integer.toString(count))
        .put(STANDING, Boolean.toString(standing))
        .put(DISABLED, Boolean.toString(disabled))
        .put(SHARDS, shards.stream().mapToObj(Integer::toString).collect(Collectors.joining(",")));
  }

  int size() {
    return shards.cardinality();
  }
}
