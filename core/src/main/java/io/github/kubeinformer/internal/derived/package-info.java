/** Derived views, streams of changes, and waits. Not public API. */
@NullMarked
package io.github.kubeinformer.internal.derived;

import org.jspecify.annotations.NullMarked;
