package io.github.kubeinformer.test;

import org.springframework.boot.test.autoconfigure.TestSliceTestContextBootstrapper;

/** Starts the slice as Boot starts its own: from the application's class, with no web server. */
final class SliceBootstrapper extends TestSliceTestContextBootstrapper<InformerTest> {}
