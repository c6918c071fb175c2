package io.github.kubeinformer.benchmarks;

/**
 * How much to measure.
 *
 * @param rounds fresh JVMs for each contender
 * @param most pods in the largest case
 * @param others ConfigMaps, and custom resources
 * @param seconds the length of a timed phase
 */
record Size(int rounds, int pods, int most, int others, int watches, int seconds) {
  static final Size FULL = new Size(3, 20_000, 150_000, 5_000, 1_000, 10);

  /** Shows only that everything runs. */
  static final Size TINY = new Size(1, 100, 1_000, 50, 10, 0);

  Size once() {
    return new Size(1, pods, most, others, watches, seconds);
  }
}
