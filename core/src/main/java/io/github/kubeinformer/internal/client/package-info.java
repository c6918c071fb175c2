/**
 * Sends requests to an API server through fabric8's HTTP client. {@link ApiServer#call} blocks for
 * a whole reply, for the reads and writes of reconcilers. {@link Exchange} streams a reply without
 * blocking, for lists, watches, discovery and Leases. This package is not public API.
 */
@NullMarked
package io.github.kubeinformer.internal.client;

import org.jspecify.annotations.NullMarked;
