/**
 * Decides which replica may act on an object, by leader election or by sharding. Both use Leases.
 * {@link Leadership} runs one {@link Candidacy} at a time, whose {@link LeaseStrategy} sends the
 * requests. A candidacy that wins gives handlers a {@link Term}. This package is not public API.
 */
@NullMarked
package io.github.kubeinformer.internal.election;

import org.jspecify.annotations.NullMarked;
