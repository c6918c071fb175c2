/** Sends a run's requests, and remembers its reads and its writes until the caches show them. */
@NullMarked
package io.github.kubeinformer.internal.reconcile.write;

import org.jspecify.annotations.NullMarked;
