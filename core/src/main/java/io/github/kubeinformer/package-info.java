/**
 * The public API: {@link Informer} to read a cache, {@link InformerHandler} to react to its
 * changes, {@link InformerReconciler} to write an operator, and {@link Informers} to open an
 * informer at run time.
 */
@NullMarked
package io.github.kubeinformer;

import org.jspecify.annotations.NullMarked;
