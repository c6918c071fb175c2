/** Applies and prunes children, and knows whose each child is. */
@NullMarked
package io.github.kubeinformer.internal.reconcile.children;

import org.jspecify.annotations.NullMarked;
