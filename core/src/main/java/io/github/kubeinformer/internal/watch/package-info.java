/**
 * Runs the watches against API servers. Each {@link Cluster} has one {@link SharedWatch} for each
 * target, whose {@link Reflector} sends the requests that the protocol asks for and fills a store.
 * This package is not public API.
 */
@NullMarked
package io.github.kubeinformer.internal.watch;

import org.jspecify.annotations.NullMarked;
