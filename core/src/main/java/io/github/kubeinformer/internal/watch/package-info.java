/** One API server: its discovery, list permits and shared watches. Not public API. */
@NullMarked
package io.github.kubeinformer.internal.watch;

import org.jspecify.annotations.NullMarked;
