/** Measures this starter beside its peers. See {@code docs/benchmarks.md}. */
@NullMarked
package io.github.kubeinformer.benchmarks;

import org.jspecify.annotations.NullMarked;
