/**
 * Holds what the API's classes share with the engine, such as the values inside immutable options.
 * This package is not public API.
 */
@NullMarked
package io.github.kubeinformer.internal.options;

import org.jspecify.annotations.NullMarked;
