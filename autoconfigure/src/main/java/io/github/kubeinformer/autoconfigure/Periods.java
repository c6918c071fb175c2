package io.github.kubeinformer.autoconfigure;

import static io.github.kubeinformer.internal.support.Text.printable;

import io.github.kubeinformer.internal.support.ConfigurationException;
import io.github.kubeinformer.internal.support.Text;
import java.time.Duration;
import java.util.Locale;
import org.springframework.format.datetime.standard.DurationFormatterUtils;
import org.springframework.util.StringUtils;

/** Reads the durations of settings and annotations. */
final class Periods {

  private static final Duration LONGEST = Duration.ofDays(365);
  private static final String FORMS = "Write it like 30s, 10m, 1h30m or PT10M, or 0 for off.";

  private Periods() {}

  /** Gives zero for "off", which YAML turns into "false". */
  static Duration parse(String text) {
    String plain = StringUtils.trimAllWhitespace(text).toLowerCase(Locale.ROOT);
    if (plain.matches("0+|off|false")) {
      return Duration.ZERO;
    }
    // Spring would take it for milliseconds, and a Kubernetes user for seconds.
    if (plain.matches("\\d+")) {
      throw new ConfigurationException(
          Text.quoted(text) + " has no unit.",
          "Write " + printable(plain) + "s for seconds or " + printable(plain) + "m for minutes.");
    }
    Duration period;
    try {
      period =
          DurationFormatterUtils.detectAndParse(
              plain.startsWith("p") ? plain.toUpperCase(Locale.ROOT) : plain);
    } catch (IllegalArgumentException | ArithmeticException malformed) {
      throw new ConfigurationException(Text.quoted(text) + " is not a duration.", FORMS);
    }
    if (period.compareTo(LONGEST) > 0
        || (!period.isZero() && period.compareTo(Duration.ofMillis(1)) < 0)) {
      throw new ConfigurationException(
          Text.quoted(text) + " is not between 1 ms and 365 days.", FORMS);
    }
    return period;
  }
}
