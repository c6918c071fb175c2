/** Who may act: every replica, or the holder of a Lease. Not public API. */
@NullMarked
package io.github.kubeinformer.internal.election;

import org.jspecify.annotations.NullMarked;
