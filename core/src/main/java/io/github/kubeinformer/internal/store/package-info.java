/** From changes to compact objects, indexes and views. Not public API. */
@NullMarked
package io.github.kubeinformer.internal.store;

import org.jspecify.annotations.NullMarked;
