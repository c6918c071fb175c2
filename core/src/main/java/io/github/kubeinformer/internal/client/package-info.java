/** One request and its reply: deadlines, gzip and failures. Not public API. */
@NullMarked
package io.github.kubeinformer.internal.client;

import org.jspecify.annotations.NullMarked;
