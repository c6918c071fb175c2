/** The API server in memory. */
@NullMarked
package io.github.kubeinformer.internal.embedded;

import org.jspecify.annotations.NullMarked;
