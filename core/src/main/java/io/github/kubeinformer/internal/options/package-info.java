/**
 * Holds the values inside the API's immutable options, in a form that only the engine reads. This
 * package is not public API.
 */
@NullMarked
package io.github.kubeinformer.internal.options;

import org.jspecify.annotations.NullMarked;
