package io.github.kubeinformer.internal.election;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * The other replicas' shard Leases, as lists have shown them. A Lease has expired if it is
 * unchanged in a list that was requested a whole lease duration after that state was first seen.
 * Not thread-safe.
 */
final class Roster {

  /**
   * One state of one Lease.
   *
   * @param version empty once it has been deleted
   * @param renewed an earlier state was seen too, so its holder has been alive since we began to
   *     look
   */
  record Entry(
      String name,
      String version,
      ShardClaim claim,
      JsonNode lease,
      long seenAt,
      long expiry,
      boolean renewed) {
    Optional<Workload> workload() {
      return Workload.of(lease);
    }

    private Entry deleted() {
      return new Entry(name, "", claim, lease, seenAt, expiry, renewed);
    }
  }

  private final String own;
  private final Duration usual;
  private final Map<String, Entry> entries = new TreeMap<>();
  private long asOf;

  Roster(String own, Duration usual) {
    this.own = own;
    this.usual = usual;
  }

  /** The times are the timer's nanoseconds. */
  void update(JsonNode leases, long askedAt, long answeredAt) {
    asOf = askedAt;
    Map<String, Entry> before = new HashMap<>(entries);
    // Deleting a Lease does not stop its holder, so what was last seen still has to expire.
    entries.replaceAll((name, last) -> last.deleted());
    entries.values().removeIf(this::hasExpired);
    for (JsonNode lease : leases) {
      String name = lease.at("/metadata/name").asString("");
      String version = lease.at("/metadata/resourceVersion").asString("");
      Entry known = before.get(name);
      entries.put(
          name,
          known != null && known.version().equals(version)
              ? known
              : entry(name, version, lease, answeredAt, known != null));
    }
    entries.remove(own);
  }

  /**
   * A released Lease stays for the usual duration, so that every replica sees the release before
   * the Lease is deleted.
   */
  private Entry entry(String name, String version, JsonNode lease, long now, boolean renewed) {
    LeaseRecord record = LeaseRecord.of(lease.path("spec"));
    boolean released = record.holder().isEmpty();
    return new Entry(
        name,
        version,
        released ? ShardClaim.NONE : ShardClaim.of(lease),
        lease,
        now,
        now + (released ? usual : record.durationOr(usual)).toNanos(),
        renewed);
  }

  /** Returns the unexpired Leases that claim at least one shard. */
  Stream<Entry> owners() {
    return entries.values().stream()
        .filter(entry -> !hasExpired(entry) && entry.claim().size() > 0);
  }

  /** Tells whether every replica that has or wants shards has been seen to renew its Lease. */
  boolean areAllAlive() {
    return entries.values().stream()
        .filter(entry -> entry.claim().standing() || entry.claim().size() > 0)
        .allMatch(entry -> entry.renewed() || hasExpired(entry));
  }

  SortedMap<String, ShardClaim> live() {
    SortedMap<String, ShardClaim> live = new TreeMap<>();
    entries.values().stream()
        .filter(entry -> !hasExpired(entry))
        .forEach(entry -> live.put(entry.name(), entry.claim()));
    return live;
  }

  Stream<Entry> departed() {
    return entries.values().stream().filter(this::hasExpired);
  }

  /**
   * Returns the time until the next owner's Lease expires, or {@code atMost} if that is shorter.
   */
  Duration untilExpiry(long now, Duration atMost) {
    return Duration.ofNanos(
        owners()
            .mapToLong(entry -> Math.max(0, entry.expiry() - now))
            .reduce(atMost.toNanos(), Math::min));
  }

  private boolean hasExpired(Entry entry) {
    return asOf - entry.expiry() >= 0;
  }
}
