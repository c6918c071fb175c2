/**
 * Reads the YAML and JSON manifests that tests apply, as kubectl would read them. This package is
 * not public API.
 */
@NullMarked
package io.github.kubeinformer.internal.manifest;

import org.jspecify.annotations.NullMarked;
