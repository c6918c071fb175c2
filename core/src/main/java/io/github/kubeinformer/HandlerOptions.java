package io.github.kubeinformer;

import io.github.kubeinformer.internal.options.HandlerSettings;
import io.github.kubeinformer.internal.options.HandlerSettings.Flag;
import io.github.kubeinformer.internal.options.Options;
import java.time.Duration;
import java.util.List;
import java.util.Set;

/**
 * How a subscription is called: the attributes of {@link InformerHandler}, for code. Immutable:
 * each method that sets something returns new options.
 */
public final class HandlerOptions extends Options<HandlerSettings> {

  private HandlerOptions(HandlerSettings values) {
    super(values);
  }

  /** Every event, one call at a time, retried until it succeeds, with the informer's resync. */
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

  /** See {@link InformerHandler#resync}. Zero is off; otherwise from 1 ms to 365 days. */
  public HandlerOptions withResync(Duration period) {
    return new HandlerOptions(values().withResync(period));
  }

  /** See {@link InformerHandler#concurrency}. */
  public HandlerOptions withConcurrency(int concurrency) {
    return new HandlerOptions(values().withConcurrency(concurrency));
  }

  /** See {@link InformerHandler#maxAttempts}. */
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
