/** Who may run leader-only handlers. Not public API. */
@NullMarked
package io.github.kubeinformer.internal.leader;

import org.jspecify.annotations.NullMarked;
