package io.github.kubeinformer.benchmarks;

import java.util.stream.LongStream;

/**
 * What a {@link Measured} JVM is asked about. Each has a constructor that takes its arguments as a
 * list of strings.
 */
interface Trial {
  /** The count is 0 if the command has none. */
  LongStream obey(String command, int count) throws Exception;

  /** Stops all that it started, so that another trial can follow in this JVM. */
  void close();
}
