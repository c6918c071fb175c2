/**
 * Describes what is watched: resources, selectors, namespaces and clusters. The values are kept in
 * canonical form, so that equal targets can share a watch. This package is not public API.
 */
@NullMarked
package io.github.kubeinformer.internal.client.resource;

import org.jspecify.annotations.NullMarked;
