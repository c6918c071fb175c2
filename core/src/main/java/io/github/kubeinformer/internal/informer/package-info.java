/** One informer: its partitions, reads, state and readiness. Not public API. */
@NullMarked
package io.github.kubeinformer.internal.informer;

import org.jspecify.annotations.NullMarked;
