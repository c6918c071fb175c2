package io.github.kubeinformer.benchmarks;

import java.util.Map;
import java.util.function.BiConsumer;

/** A table from each host to its backend, which some contender keeps current. */
interface RoutingTable extends AutoCloseable {
  Map<String, Routes.Backend> table();

  /** Returns how often a route has been computed. */
  long computations();

  /** From now on, tells the listener of each new value once it can be read. */
  void follow(BiConsumer<String, Routes.Backend> listener) throws InterruptedException;

  @Override
  void close();
}
