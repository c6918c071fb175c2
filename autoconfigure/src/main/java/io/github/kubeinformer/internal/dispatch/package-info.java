/**
 * From changes to calls: one merging queue for each handler, with retry and resync. Not public API.
 */
@NullMarked
package io.github.kubeinformer.internal.dispatch;

import org.jspecify.annotations.NullMarked;
