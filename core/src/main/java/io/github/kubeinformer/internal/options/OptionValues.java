package io.github.kubeinformer.internal.options;

import java.time.Duration;

/** Reads and checks the values of the API's options. */
public final class OptionValues {

  private static final Duration SHORTEST_PERIOD = Duration.ofMillis(1);
  private static final Duration LONGEST_PERIOD = Duration.ofDays(365);

  private OptionValues() {}

  public static <V> V of(Options<V> options) {
    return options.values();
  }

  /** Returns the period, if it is zero or within the limits that the settings have. */
  public static Duration checkPeriod(String what, Duration period) {
    if (!period.isZero()
        && (period.compareTo(SHORTEST_PERIOD) < 0 || period.compareTo(LONGEST_PERIOD) > 0)) {
      throw new IllegalArgumentException(
          what + " must be 0 (off) or between 1 ms and 365 days, not " + period + ".");
    }
    return period;
  }
}
