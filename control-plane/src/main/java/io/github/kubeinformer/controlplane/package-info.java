/** Real servers on loopback, for this project's tests and benchmarks. */
@NullMarked
package io.github.kubeinformer.controlplane;

import org.jspecify.annotations.NullMarked;
