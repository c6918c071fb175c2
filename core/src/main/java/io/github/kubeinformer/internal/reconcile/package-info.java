/** Runs reconcilers: decides when an object gets a run, and calls the method or the finalizer. */
@NullMarked
package io.github.kubeinformer.internal.reconcile;

import org.jspecify.annotations.NullMarked;
