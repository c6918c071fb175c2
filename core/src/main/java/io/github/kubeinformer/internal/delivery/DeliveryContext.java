package io.github.kubeinformer.internal.delivery;

import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.delivery.queue.HandlerStats;
import io.github.kubeinformer.internal.election.Ownership;
import io.github.kubeinformer.internal.options.HandlerSettings;
import io.github.kubeinformer.internal.support.Threads;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;

/**
 * What a handler gives each of its deliveries.
 *
 * @param name the handler's, which no other of its informer has
 * @param behind tells whether calls for an object, or with null for the whole set, must wait for a
 *     cache that has not caught up since this replica took over
 */
public record DeliveryContext(
    String name,
    HandlerSettings options,
    Ownership ownership,
    Predicate<@Nullable ObjectId> behind,
    ObservedCalls calls,
    HandlerStats stats,
    HandlerLimits limits,
    Threads threads) {}
