/** From a store's changes to calls of handlers, through the queue. Not public API. */
@NullMarked
package io.github.kubeinformer.internal.delivery;

import org.jspecify.annotations.NullMarked;
