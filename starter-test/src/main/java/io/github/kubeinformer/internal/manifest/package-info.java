/** Reads manifests as kubectl does. */
@NullMarked
package io.github.kubeinformer.internal.manifest;

import org.jspecify.annotations.NullMarked;
