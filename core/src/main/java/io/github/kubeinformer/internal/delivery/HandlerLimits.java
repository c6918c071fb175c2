package io.github.kubeinformer.internal.delivery;

import io.github.kubeinformer.internal.delivery.queue.RetryPolicy;
import io.github.kubeinformer.internal.support.BackOff;

/**
 * The limits that the settings give all handlers.
 *
 * @param backlogBytes how much each every-change handler may have waiting
 */
public record HandlerLimits(BackOff retry, long backlogBytes) {

  public static final HandlerLimits DEFAULTS = new HandlerLimits(RetryPolicy.USUAL, 64L << 20);
}
