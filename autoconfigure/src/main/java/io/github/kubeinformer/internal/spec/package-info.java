/** What the user asked to watch, checked and in canonical form. Not public API. */
@NullMarked
package io.github.kubeinformer.internal.spec;

import org.jspecify.annotations.NullMarked;
