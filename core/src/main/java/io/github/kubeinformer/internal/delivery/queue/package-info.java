/** One keyed queue, with merging, priority and retry, for whatever work. Not public API. */
@NullMarked
package io.github.kubeinformer.internal.delivery.queue;

import org.jspecify.annotations.NullMarked;
