package io.github.kubeinformer.test.controllers;

import java.time.Clock;
import java.time.Duration;
import java.time.Instant;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicInteger;

/** A fake of a system outside the cluster, which chooses its own ids and can ask for a pause. */
class DnsProvider {

  record Entry(String id, String tag, String address) {}

  static class Throttled extends RuntimeException {
    final Duration pause;

    Throttled(Duration pause) {
      this.pause = pause;
    }
  }

  final Map<String, Entry> entries = new ConcurrentHashMap<>();
  final AtomicInteger turnedAway = new AtomicInteger();
  private final Clock clock;
  private volatile Instant busyUntil = Instant.MIN;

  DnsProvider(Clock clock) {
    this.clock = clock;
  }

  void reset() {
    entries.clear();
    turnedAway.set(0);
    busyUntil = Instant.MIN;
  }

  void beBusyFor(Duration time) {
    busyUntil = clock.instant().plus(time);
  }

  Optional<Entry> findByTag(String tag) {
    admit();
    return entries.values().stream().filter(entry -> entry.tag().equals(tag)).findAny();
  }

  Entry create(String tag, String address) {
    admit();
    Entry entry = new Entry(UUID.randomUUID().toString(), tag, address);
    entries.put(entry.id(), entry);
    return entry;
  }

  void update(String id, String address) {
    admit();
    entries.compute(id, (same, old) -> new Entry(id, old.tag(), address));
  }

  void delete(String id) {
    admit();
    entries.remove(id);
  }

  private void admit() {
    if (clock.instant().isBefore(busyUntil)) {
      turnedAway.incrementAndGet();
      throw new Throttled(Duration.between(clock.instant(), busyUntil));
    }
  }
}
