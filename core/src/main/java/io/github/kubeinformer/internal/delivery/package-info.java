/**
 * Turns an informer's changes into calls of handlers. Each {@link Handler} starts a {@link
 * Delivery}, which remembers what the handler is still owed and has its own work queue. This
 * package is not public API.
 */
@NullMarked
package io.github.kubeinformer.internal.delivery;

import org.jspecify.annotations.NullMarked;
