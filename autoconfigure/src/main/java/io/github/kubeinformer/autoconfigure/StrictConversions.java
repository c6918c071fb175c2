package io.github.kubeinformer.autoconfigure;

import static java.util.Objects.requireNonNull;

import io.github.kubeinformer.internal.support.ConfigurationException;
import io.github.kubeinformer.internal.support.Text;
import java.time.Duration;
import java.util.Locale;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.core.convert.ConversionException;
import org.springframework.core.convert.TypeDescriptor;
import org.springframework.core.convert.support.GenericConversionService;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;
import org.springframework.util.unit.DataSize;

/**
 * Converts the text of a setting for Boot's binder, with a message that says what to write instead.
 *
 * <p>These are not registered converters. When one of those fails, the binder goes on to Boot's
 * own, which would take a duration of "30" for 30 milliseconds.
 */
final class StrictConversions extends GenericConversionService {

  @Override
  public boolean canConvert(@Nullable TypeDescriptor from, TypeDescriptor to) {
    return from != null && from.getType() == String.class;
  }

  @Override
  public Object convert(@Nullable Object value, @Nullable TypeDescriptor from, TypeDescriptor to) {
    String text = String.valueOf(value);
    Class<?> type = to.getObjectType();
    if (type == Duration.class) {
      return Periods.parse(text);
    } else if (type == DataSize.class) {
      return size(text);
    } else if (type == Integer.class) {
      return choice(text, type, "a whole number");
    } else if (type == Boolean.class) {
      return flag(text);
    } else if (type.isEnum()) {
      String all =
          StringUtils.arrayToDelimitedString(type.getEnumConstants(), ", ")
              .toLowerCase(Locale.ROOT);
      return choice(text, type, all.replaceFirst(", (?=\\w+$)", " or "));
    }
    return type == Class.class ? load(text) : type.cast(text);
  }

  static boolean flag(String text) {
    return choice(text, Boolean.class, "true or false");
  }

  private static <R> R choice(String text, Class<R> type, String choices) {
    try {
      return requireNonNull(ApplicationConversionService.getSharedInstance().convert(text, type));
    } catch (ConversionException unknown) {
      throw new ConfigurationException(
          Text.quoted(text) + " is not one of the choices.", "Write " + choices + ".");
    }
  }

  /** Spring's MB is 2^20 bytes, and so is the same as Kubernetes' Mi. */
  private static DataSize size(String text) {
    String plain = StringUtils.trimAllWhitespace(text).toUpperCase(Locale.ROOT);
    if (!plain.matches("[1-9]\\d{0,8}[KMG]I?B?")) {
      throw new ConfigurationException(
          Text.quoted(text) + " is not a size.",
          "Write a whole number with a unit, such as 512KB, 64MB or 1Gi.");
    }
    return DataSize.parse(plain.replaceFirst("I?B?$", "B"));
  }

  private static Class<?> load(String className) {
    try {
      return ClassUtils.forName(className, null);
    } catch (ClassNotFoundException | LinkageError missing) {
      throw new ConfigurationException(
          "There is no class " + Text.quoted(className) + ".",
          "Give a model class with its package, or set 'resource' instead.");
    }
  }
}
