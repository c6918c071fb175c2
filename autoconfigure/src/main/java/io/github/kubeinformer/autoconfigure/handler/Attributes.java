package io.github.kubeinformer.autoconfigure.handler;

import io.github.kubeinformer.internal.support.ConfigurationException;
import io.github.kubeinformer.internal.support.Text;
import java.time.Duration;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Function;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;

/** Reads those attributes of annotations that are strings so that they can hold a placeholder. */
record Attributes(ConfigurableListableBeanFactory beans, Function<String, Duration> periods) {

  String text(String written) {
    return Objects.requireNonNullElse(beans.resolveEmbeddedValue(written), "").strip();
  }

  Optional<Duration> period(String attribute, String written) {
    return Optional.of(text(written))
        .filter(text -> !text.isEmpty())
        .map(text -> ConfigurationException.at(attribute, () -> periods.apply(text)));
  }

  /**
   * Reads a number that has a second attribute for text, such as {@code concurrencyString}. The
   * number applies if that text resolves to a blank.
   */
  int either(String attribute, int number, int usual, String written) {
    if (number != usual && !written.isBlank()) {
      throw new ConfigurationException(
          attribute + " and " + attribute + "String are both set.", "Keep one.");
    }
    return text(written).isEmpty() ? number : number(attribute + "String", written);
  }

  int number(String attribute, String written) {
    String text = text(written);
    try {
      return Integer.parseInt(text);
    } catch (NumberFormatException other) {
      throw new ConfigurationException(
          attribute + ": " + Text.quoted(text) + " is not a whole number.",
          "Write one, or a placeholder that has a value.");
    }
  }
}
