/** Reconcilers on the handlers' queue: their runs, children and finalizers. Not public API. */
@NullMarked
package io.github.kubeinformer.internal.reconcile;

import org.jspecify.annotations.NullMarked;
