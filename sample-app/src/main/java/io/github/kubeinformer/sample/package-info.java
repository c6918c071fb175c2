/** A service directory, a pod tracker and an operator, built on the starter. */
@NullMarked
package io.github.kubeinformer.sample;

import org.jspecify.annotations.NullMarked;
