package io.github.kubeinformer.internal.election;

import static java.util.Objects.requireNonNull;

import java.util.BitSet;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.OptionalInt;
import java.util.SortedMap;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/**
 * Decides which replica should have which shards. All replicas that see the same claims come to the
 * same plan, and carrying out part of it does not change the rest. That only makes the shards
 * settle sooner: two replicas with different plans still never own the same shard.
 *
 * @param claims the claims of the live replicas, by their Lease's name
 */
record ShardPlan(int count, SortedMap<String, ShardClaim> claims) {

  /** Returns the other shard count, if some shard owner is configured with a different one. */
  OptionalInt otherCount() {
    return claims.values().stream()
        .filter(claim -> claim.count() != count && claim.size() > 0)
        .mapToInt(ShardClaim::count)
        .findFirst();
  }

  /** Returns the shards that one replica may not take. */
  BitSet barredTo(String replica) {
    BitSet barred = new BitSet();
    barred.set(0, otherCount().isPresent() ? count : 0);
    claims.forEach(
        (name, claim) -> barred.or(name.equals(replica) ? new BitSet() : claim.shards()));
    return barred;
  }

  /** Returns how many shards nobody claims, out of the shard count that the present owners use. */
  int unclaimed() {
    int running = otherCount().orElse(count);
    BitSet claimed = new BitSet();
    claims.values().stream()
        .filter(claim -> claim.count() == running)
        .forEach(claim -> claimed.or(claim.shards()));
    return running - claimed.get(0, running).cardinality();
  }

  /**
   * Returns the shards that a replica should have: those that it keeps, and its part of the free
   * shards.
   */
  BitSet wantedBy(String replica) {
    Map<String, Integer> quotas = quotas();
    int quota = quotas.getOrDefault(replica, 0);
    ShardClaim own = claimOf(replica);
    BitSet wanted = new BitSet();
    own.shards().stream().limit(quota).forEach(wanted::set);

    BitSet free = barredTo(replica);
    free.or(own.shards());
    free.flip(0, count);
    int dealtBefore =
        claims.headMap(replica).keySet().stream()
            .mapToInt(name -> Math.max(0, quotas.getOrDefault(name, 0) - claimOf(name).size()))
            .sum();
    free.get(0, count).stream()
        .skip(dealtBefore)
        .limit(Math.max(0, quota - own.size()))
        .forEach(wanted::set);
    return wanted;
  }

  int quotaOf(String replica) {
    return quotas().getOrDefault(replica, 0);
  }

  /** If the shards do not divide evenly, replicas that already have an extra shard keep it. */
  private Map<String, Integer> quotas() {
    List<String> standing =
        claims.keySet().stream()
            .filter(name -> claimOf(name).standing() && claimOf(name).count() == count)
            .toList();
    int each = count / Math.max(1, standing.size());
    List<String> ranked =
        standing.stream()
            .sorted(Comparator.comparing(name -> claimOf(name).size() <= each))
            .toList();
    return IntStream.range(0, ranked.size())
        .boxed()
        .collect(
            Collectors.toMap(ranked::get, rank -> rank < count % ranked.size() ? each + 1 : each));
  }

  private ShardClaim claimOf(String replica) {
    return requireNonNull(claims.get(replica));
  }
}
