/**
 * Implements one informer. A {@link SharedInformer} has a {@link CachedInformer} in each of its
 * clusters, whose {@link InformerLifecycle} keeps the partitions and whose {@link CacheReader}
 * answers reads. This package is not public API.
 */
@NullMarked
package io.github.kubeinformer.internal.informer;

import org.jspecify.annotations.NullMarked;
