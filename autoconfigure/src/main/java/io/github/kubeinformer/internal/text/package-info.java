/** Messages and log lines. Not public API. */
@NullMarked
package io.github.kubeinformer.internal.text;

import org.jspecify.annotations.NullMarked;
