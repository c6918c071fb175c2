/**
 * Finds the beans' annotated methods, and registers them with their informers as handlers,
 * reconcilers, finalizers and indexes. This package is not public API.
 */
@NullMarked
package io.github.kubeinformer.autoconfigure.handler;

import org.jspecify.annotations.NullMarked;
