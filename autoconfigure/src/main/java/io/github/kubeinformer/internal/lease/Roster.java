package io.github.kubeinformer.internal.lease;

import java.time.Duration;
import java.util.HashMap;
import java.util.Map;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import tools.jackson.databind.JsonNode;

/**
 * The other replicas' Leases, as lists have shown them. One has expired when a list that was asked
 * for a whole duration after it was first seen so shows no change. Not thread-safe.
 */
final class Roster {

  /** One state of one Lease. The version is empty once it has been deleted. */
  record Entry(String name, String version, ShardClaim claim, long expiry) {}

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
    entries.replaceAll((name, last) -> new Entry(name, "", last.claim(), last.expiry()));
    entries.values().removeIf(this::hasExpired);
    for (JsonNode lease : leases) {
      String name = lease.at("/metadata/name").asString("");
      String version = lease.at("/metadata/resourceVersion").asString("");
      Entry known = before.get(name);
      entries.put(
          name,
          known != null && known.version().equals(version)
              ? known
              : entry(name, version, lease, answeredAt));
    }
    entries.remove(own);
  }

  /** A released one stays as long as any other, so that all get to see that it is. */
  private Entry entry(String name, String version, JsonNode lease, long now) {
    LeaseRecord record = LeaseRecord.of(lease.path("spec"));
    return record.holder().isEmpty()
        ? new Entry(name, version, ShardClaim.NONE, now + usual.toNanos())
        : new Entry(name, version, ShardClaim.of(lease), now + record.durationOr(usual).toNanos());
  }

  SortedMap<String, ShardClaim> live() {
    SortedMap<String, ShardClaim> live = new TreeMap<>();
    entries.values().stream()
        .filter(entry -> !hasExpired(entry))
        .forEach(entry -> live.put(entry.name(), entry.claim()));
    return live;
  }

  Optional<Entry> departed() {
    return entries.values().stream().filter(this::hasExpired).findFirst();
  }

  /** Returns the wait until the next one expires, if that is shorter. */
  Duration untilExpiry(long now, Duration atMost) {
    return Duration.ofNanos(
        entries.values().stream()
            .filter(entry -> !hasExpired(entry) && entry.claim().size() > 0)
            .mapToLong(entry -> Math.max(0, entry.expiry() - now))
            .reduce(atMost.toNanos(), Math::min));
  }

  private boolean hasExpired(Entry entry) {
    return asOf - entry.expiry() >= 0;
  }
}
