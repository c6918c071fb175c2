/**
 * The public API: {@link Informer} to read a cache, {@link InformerHandler} to hear of its changes,
 * and {@link Informers} to open one at run time.
 */
@NullMarked
package io.github.kubeinformer;

import org.jspecify.annotations.NullMarked;
