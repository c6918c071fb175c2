/**
 * Bytes of a list or watch response to objects, in one pass and without binding. Not public API.
 */
@NullMarked
package io.github.kubeinformer.internal.client.wire;

import org.jspecify.annotations.NullMarked;
