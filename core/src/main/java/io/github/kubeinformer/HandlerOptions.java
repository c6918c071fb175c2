package io.github.kubeinformer;

import io.github.kubeinformer.internal.options.HandlerSettings;
import io.github.kubeinformer.internal.options.HandlerSettings.Flag;
import io.github.kubeinformer.internal.options.Options;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/**
 * The attributes of {@link InformerHandler}, for handlers that are subscribed from code. Immutable:
 * each method that sets something returns new options.
 */
public final class HandlerOptions extends Options<HandlerSettings> {

  private HandlerOptions(HandlerSettings values) {
    super(values);
  }

  /**
   * Returns the default options: every event type, one call at a time, no limit on retries, and the
   * informer's resync period.
   */
  public static HandlerOptions defaults() {
    return new HandlerOptions(HandlerSettings.DEFAULTS);
  }

  /** Names the handler in logs and status. */
  public HandlerOptions named(String name) {
    return new HandlerOptions(values().named(name));
  }

  /** See {@link InformerHandler#on}. */
  public HandlerOptions on(EventType... types) {
    return new HandlerOptions(values().on(Set.copyOf(List.of(types))));
  }

  /**
   * Sets the {@linkplain InformerHandler#resync resync period}. Zero turns resync off.
   *
   * @throws IllegalArgumentException unless the period is zero, or from 1 ms to 365 days
   */
  public HandlerOptions withResync(Duration period) {
    return new HandlerOptions(values().withResync(period));
  }

  /**
   * Sets {@linkplain InformerHandler#concurrency how many calls may run at once}.
   *
   * @throws IllegalArgumentException if the number is less than 1
   */
  public HandlerOptions withConcurrency(int concurrency) {
    return new HandlerOptions(values().withConcurrency(concurrency));
  }

  /**
   * Sets {@linkplain InformerHandler#maxAttempts how often an event is tried}. Zero means no limit.
   *
   * @throws IllegalArgumentException if the number is negative
   */
  public HandlerOptions withMaxAttempts(int maxAttempts) {
    return new HandlerOptions(values().withMaxAttempts(maxAttempts));
  }

  /** See {@link InformerHandler#skipStatusUpdates}. */
  public HandlerOptions skippingStatusUpdates() {
    return new HandlerOptions(values().with(Flag.SKIP_STATUS, true));
  }

  /** See {@link InformerHandler#leaderOnly}. */
  public HandlerOptions leaderOnly() {
    return new HandlerOptions(values().with(Flag.LEADER_ONLY, true));
  }

  /** See {@link InformerHandler#sharded}. */
  public HandlerOptions sharded() {
    return new HandlerOptions(values().with(Flag.SHARDED, true));
  }

  /** See {@link InformerHandler#everyChange}. */
  public HandlerOptions everyChange() {
    return new HandlerOptions(values().with(Flag.EVERY_CHANGE, true));
  }
}
