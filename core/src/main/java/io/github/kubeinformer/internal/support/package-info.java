/** Time and threads. Not public API. */
@NullMarked
package io.github.kubeinformer.internal.support;

import org.jspecify.annotations.NullMarked;
