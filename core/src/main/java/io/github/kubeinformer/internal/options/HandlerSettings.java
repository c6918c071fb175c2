package io.github.kubeinformer.internal.options;

import static java.util.Objects.requireNonNull;

import io.github.kubeinformer.EventType;
import java.time.Duration;
import java.util.EnumSet;
import java.util.Optional;
import java.util.Set;

/**
 * How a handler or a reconciler is called.
 *
 * @param types the events that it takes, or empty for all
 * @param resync the period of resyncs, where zero means none, or empty for the informer's period
 * @param maxAttempts zero for no limit
 */
public record HandlerSettings(
    String name,
    Set<EventType> types,
    Optional<Duration> resync,
    int concurrency,
    int maxAttempts,
    Set<Flag> flags) {

  /** The settings that are either on or off. */
  public enum Flag {
    SKIP_STATUS,
    LEADER_ONLY,
    SHARDED,
    EVERY_CHANGE
  }

  public static final HandlerSettings DEFAULTS =
      new HandlerSettings("subscription", Set.of(), Optional.empty(), 1, 0, Set.of());

  public HandlerSettings {
    requireNonNull(name);
    resync.ifPresent(period -> OptionValues.checkPeriod("resync", period));
    if (concurrency < 1) {
      throw new IllegalArgumentException(
          "concurrency must be at least 1, not " + concurrency + ".");
    } else if (maxAttempts < 0) {
      throw new IllegalArgumentException(
          "maxAttempts must be 0 (no limit) or more, not " + maxAttempts + ".");
    }
  }

  public HandlerSettings named(String given) {
    return new HandlerSettings(given, types, resync, concurrency, maxAttempts, flags);
  }

  public HandlerSettings on(Set<EventType> chosen) {
    return new HandlerSettings(name, chosen, resync, concurrency, maxAttempts, flags);
  }

  public HandlerSettings withResync(Duration period) {
    return new HandlerSettings(name, types, Optional.of(period), concurrency, maxAttempts, flags);
  }

  public HandlerSettings withConcurrency(int calls) {
    return new HandlerSettings(name, types, resync, calls, maxAttempts, flags);
  }

  public HandlerSettings withMaxAttempts(int attempts) {
    return new HandlerSettings(name, types, resync, concurrency, attempts, flags);
  }

  public HandlerSettings with(Flag flag, boolean on) {
    Set<Flag> changed = EnumSet.of(flag);
    changed.addAll(flags);
    if (!on) {
      changed.remove(flag);
    }
    return new HandlerSettings(name, types, resync, concurrency, maxAttempts, changed);
  }

  public boolean skipsStatusUpdates() {
    return flags.contains(Flag.SKIP_STATUS);
  }

  /** A handler that is also sharded does not count as leader-only. */
  public boolean isLeaderOnly() {
    return flags.contains(Flag.LEADER_ONLY) && !isSharded();
  }

  public boolean isSharded() {
    return flags.contains(Flag.SHARDED);
  }

  public boolean isEveryChange() {
    return flags.contains(Flag.EVERY_CHANGE);
  }
}
