/**
 * Tests for applications with informers: {@link io.github.kubeinformer.test.InformerTest} and the
 * {@link io.github.kubeinformer.test.EmbeddedCluster}.
 */
@NullMarked
package io.github.kubeinformer.test;

import org.jspecify.annotations.NullMarked;
