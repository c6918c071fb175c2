/** Clusters that Secrets describe. Not public API. */
@NullMarked
package io.github.kubeinformer.internal.secrets;

import org.jspecify.annotations.NullMarked;
