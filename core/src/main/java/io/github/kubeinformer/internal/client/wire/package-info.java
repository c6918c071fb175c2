/**
 * Splits the bytes of a list or watch response into objects, in one pass and without binding them
 * to classes. This package is not public API.
 */
@NullMarked
package io.github.kubeinformer.internal.client.wire;

import org.jspecify.annotations.NullMarked;
