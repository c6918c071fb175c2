/** A service directory, a pod tracker and a small controller, built on the starter. */
@NullMarked
package io.github.kubeinformer.sample;

import org.jspecify.annotations.NullMarked;
