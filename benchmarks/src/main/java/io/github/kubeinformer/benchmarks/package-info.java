/** Measures this starter beside its peers. See {@code docs/performance.md}. */
@NullMarked
package io.github.kubeinformer.benchmarks;

import org.jspecify.annotations.NullMarked;
