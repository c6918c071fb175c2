/** A test's cluster, whichever server it is on: its kinds, its objects and their collection. */
@NullMarked
package io.github.kubeinformer.internal.testcluster;

import org.jspecify.annotations.NullMarked;
