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
 * Who should have which shards. All who see the same claims come to the same plan, and carrying out
 * part of it does not change the rest. Safety never depends on that, only how soon all is settled.
 *
 * @param claims those of the live replicas, by their Lease's name
 */
record ShardPlan(int count, SortedMap<String, ShardClaim> claims) {

  /** Returns the count of replicas that have shards and cut the work differently, if any do. */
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

  /** Counts by the cut of those who do the work. */
  int unclaimed() {
    int running = otherCount().orElse(count);
    BitSet claimed = new BitSet();
    claims.values().stream()
        .filter(claim -> claim.count() == running)
        .forEach(claim -> claimed.or(claim.shards()));
    return running - claimed.get(0, running).cardinality();
  }

  /** Returns what a replica keeps of its shards, or has after taking its part of the free ones. */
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

  /** What does not divide evenly stays with those who have it. */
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
