/**
 * Joins watches, stores and handlers into informers: sharing, reference counts and namespace scope.
 * Not public API.
 */
@NullMarked
package io.github.kubeinformer.internal.runtime;

import org.jspecify.annotations.NullMarked;
