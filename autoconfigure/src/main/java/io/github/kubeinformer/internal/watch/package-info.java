/**
 * From the API server to changes: the list/watch state machine and its requests. Not public API.
 */
@NullMarked
package io.github.kubeinformer.internal.watch;

import org.jspecify.annotations.NullMarked;
