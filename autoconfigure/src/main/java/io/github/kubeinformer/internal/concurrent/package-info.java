/** Time and threads. Not public API. */
@NullMarked
package io.github.kubeinformer.internal.concurrent;

import org.jspecify.annotations.NullMarked;
