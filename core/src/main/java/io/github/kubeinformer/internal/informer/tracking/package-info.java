/** What was read from an informer, and which changes could alter the answers. Not public API. */
@NullMarked
package io.github.kubeinformer.internal.informer.tracking;

import org.jspecify.annotations.NullMarked;
