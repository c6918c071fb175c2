package io.github.kubeinformer;

import static java.util.Objects.requireNonNull;

import java.time.Duration;
import java.util.EnumSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import org.jspecify.annotations.Nullable;

/**
 * How a subscription is called: the attributes of {@link InformerHandler}, for code. Immutable:
 * each method that sets something returns new options.
 */
public final class HandlerOptions {

  private static final Duration SHORTEST_PERIOD = Duration.ofMillis(1);
  private static final Duration LONGEST_PERIOD = Duration.ofDays(365);

  private static final HandlerOptions DEFAULTS =
      new HandlerOptions(null, Set.of(), null, 1, 0, Set.of());

  private enum Flag {
    SKIP_STATUS,
    LEADER_ONLY,
    SHARDED,
    EVERY_CHANGE
  }

  private final @Nullable String name;
  private final Set<EventType> types;
  private final @Nullable Duration resync;
  private final int concurrency;
  private final int maxAttempts;
  private final Set<Flag> flags;

  private HandlerOptions(
      @Nullable String name,
      Set<EventType> types,
      @Nullable Duration resync,
      int concurrency,
      int maxAttempts,
      Set<Flag> flags) {
    this.name = name;
    this.types = types;
    this.resync = resync;
    this.concurrency = concurrency;
    this.maxAttempts = maxAttempts;
    this.flags = flags;
  }

  /** Every event, one call at a time, retried until it succeeds, with the informer's resync. */
  public static HandlerOptions defaults() {
    return DEFAULTS;
  }

  /** Names the handler in logs and status. */
  public HandlerOptions named(String name) {
    return new HandlerOptions(requireNonNull(name), types, resync, concurrency, maxAttempts, flags);
  }

  /** See {@link InformerHandler#on}. */
  public HandlerOptions on(EventType... types) {
    Set<EventType> chosen = Set.copyOf(List.of(types));
    return new HandlerOptions(name, chosen, resync, concurrency, maxAttempts, flags);
  }

  /** See {@link InformerHandler#resync}. Zero is off; otherwise from 1 ms to 365 days. */
  public HandlerOptions withResync(Duration period) {
    checkPeriod("resync", period);
    return new HandlerOptions(name, types, period, concurrency, maxAttempts, flags);
  }

  /** See {@link InformerHandler#concurrency}. */
  public HandlerOptions withConcurrency(int concurrency) {
    if (concurrency < 1) {
      throw new IllegalArgumentException(
          "concurrency must be at least 1, not " + concurrency + ".");
    }
    return new HandlerOptions(name, types, resync, concurrency, maxAttempts, flags);
  }

  /** See {@link InformerHandler#maxAttempts}. */
  public HandlerOptions withMaxAttempts(int maxAttempts) {
    if (maxAttempts < 0) {
      throw new IllegalArgumentException(
          "maxAttempts must be 0 (no limit) or more, not " + maxAttempts + ".");
    }
    return new HandlerOptions(name, types, resync, concurrency, maxAttempts, flags);
  }

  /** See {@link InformerHandler#skipStatusUpdates}. */
  public HandlerOptions skippingStatusUpdates() {
    return with(Flag.SKIP_STATUS);
  }

  /** See {@link InformerHandler#leaderOnly}. */
  public HandlerOptions leaderOnly() {
    return with(Flag.LEADER_ONLY);
  }

  /** See {@link InformerHandler#sharded}. */
  public HandlerOptions sharded() {
    return with(Flag.SHARDED);
  }

  /** See {@link InformerHandler#everyChange}. */
  public HandlerOptions everyChange() {
    return with(Flag.EVERY_CHANGE);
  }

  private HandlerOptions with(Flag flag) {
    Set<Flag> more = EnumSet.of(flag);
    more.addAll(flags);
    return new HandlerOptions(name, types, resync, concurrency, maxAttempts, more);
  }

  /** Returns the name given to {@link #named}. */
  public Optional<String> name() {
    return Optional.ofNullable(name);
  }

  /** Returns the event types to deliver; empty means all. */
  public Set<EventType> types() {
    return types;
  }

  /** Returns the resync period; empty means the informer's. */
  public Optional<Duration> resync() {
    return Optional.ofNullable(resync);
  }

  /** Returns how many calls may run at once. */
  public int concurrency() {
    return concurrency;
  }

  /** Returns how often an event is tried; 0 means without limit. */
  public int maxAttempts() {
    return maxAttempts;
  }

  /** Tells whether updates of the status alone are skipped. */
  public boolean skipsStatusUpdates() {
    return flags.contains(Flag.SKIP_STATUS);
  }

  /** Tells whether only the leader is called. */
  public boolean isLeaderOnly() {
    return flags.contains(Flag.LEADER_ONLY);
  }

  /** Tells whether each replica is called for its own shards. */
  public boolean isSharded() {
    return flags.contains(Flag.SHARDED);
  }

  /** Tells whether waiting events are kept apart. */
  public boolean isEveryChange() {
    return flags.contains(Flag.EVERY_CHANGE);
  }

  static Duration checkPeriod(String what, Duration period) {
    if (!period.isZero()
        && (period.compareTo(SHORTEST_PERIOD) < 0 || period.compareTo(LONGEST_PERIOD) > 0)) {
      throw new IllegalArgumentException(
          what + " must be 0 (off) or between 1 ms and 365 days, not " + period + ".");
    }
    return period;
  }
}
