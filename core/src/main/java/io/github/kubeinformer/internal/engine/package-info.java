/**
 * Holds all of an application's informers in the {@link Engine}, which opens, starts and stops
 * them, and connects them to the clusters and to leader election. This package is not public API.
 */
@NullMarked
package io.github.kubeinformer.internal.engine;

import org.jspecify.annotations.NullMarked;
