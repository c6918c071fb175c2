package io.github.kubeinformer.internal.subscription;

import io.github.kubeinformer.HandlerOptions;
import io.github.kubeinformer.internal.concurrent.Threads;
import io.github.kubeinformer.internal.dispatch.HandlerStats;
import io.github.kubeinformer.internal.lease.Ownership;

/** What a handler gives each of its deliveries. */
public record DeliveryContext(
    HandlerOptions options,
    Ownership ownership,
    HandlerPlan.Observing observing,
    HandlerStats stats,
    HandlerLimits limits,
    Threads threads) {}
