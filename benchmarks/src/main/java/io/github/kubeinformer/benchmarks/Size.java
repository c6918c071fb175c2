package io.github.kubeinformer.benchmarks;

import java.util.List;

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

  /** Returns a size and a tenth of it, or for a tiny run just a few. */
  List<Integer> withTenth(int full) {
    return equals(TINY) ? List.of(few(full)) : List.of(full, full / 10);
  }

  /** Returns the size itself, or for a tiny run just a few. */
  int orFew(int full) {
    return equals(TINY) ? few(full) : full;
  }

  private static int few(int full) {
    return Math.max(4, full / 100);
  }

  Size once() {
    return new Size(1, pods, most, others, watches, seconds);
  }
}
