package io.github.kubeinformer.internal.subscription;

import io.github.kubeinformer.internal.concurrent.BackOff;
import io.github.kubeinformer.internal.dispatch.RetryPolicy;

/**
 * What operations may tune for all handlers.
 *
 * @param backlogBytes how much each every-change handler may have waiting
 */
public record HandlerLimits(BackOff retry, long backlogBytes) {

  public static final HandlerLimits DEFAULTS = new HandlerLimits(RetryPolicy.USUAL, 64L << 20);
}
