/** One API server: its discovery, list permits and shared watches. Not public API. */
@NullMarked
package io.github.kubeinformer.internal.cluster;

import org.jspecify.annotations.NullMarked;
