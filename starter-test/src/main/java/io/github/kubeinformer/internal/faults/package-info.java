/** The faults of a fault test, what its runs did, and how they differ. */
@NullMarked
package io.github.kubeinformer.internal.faults;

import org.jspecify.annotations.NullMarked;
