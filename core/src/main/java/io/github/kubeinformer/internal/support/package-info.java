/**
 * Small tools that know nothing of Kubernetes: threads, timers, back-off, limits on logging, and
 * text for messages. This package is not public API.
 */
@NullMarked
package io.github.kubeinformer.internal.support;

import org.jspecify.annotations.NullMarked;
