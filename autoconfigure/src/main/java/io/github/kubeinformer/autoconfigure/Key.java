package io.github.kubeinformer.autoconfigure;

import static java.util.Objects.requireNonNull;

import io.github.kubeinformer.internal.support.ConfigurationException;
import io.github.kubeinformer.internal.support.Text;
import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.lang.reflect.Parameter;
import java.time.Duration;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.beans.BeanUtils;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.boot.context.properties.bind.DefaultValue;
import org.springframework.boot.convert.ApplicationConversionService;
import org.springframework.core.ResolvableType;
import org.springframework.core.convert.ConversionException;
import org.springframework.util.ClassUtils;
import org.springframework.util.StringUtils;
import org.springframework.util.unit.DataSize;

/** A key of the settings, as a component of a record declares it: its name, type and default. */
record Key(String name, Parameter declaration) {

  /** Says what a map holds, for the message to someone who wrote a list or a value. */
  @Target(ElementType.PARAMETER)
  @Retention(RetentionPolicy.RUNTIME)
  @interface MapOf {
    String values();

    String example();
  }

  static List<Key> of(Class<?> section) {
    return Stream.of(BeanUtils.getResolvableConstructor(section).getParameters())
        .map(
            component ->
                new Key(DataObjectPropertyName.toDashedForm(component.getName()), component))
        .toList();
  }

  Class<?> type() {
    return declaration.getType();
  }

  boolean isMap() {
    return type() == Map.class;
  }

  MapOf map() {
    return requireNonNull(declaration.getAnnotation(MapOf.class), name);
  }

  /** Returns the record that declares the keys under this one, or under each name of its map. */
  Optional<Class<?>> section() {
    return Optional.<Class<?>>of(
            isMap()
                ? ResolvableType.forType(declaration.getParameterizedType()).getGeneric(1).toClass()
                : type())
        .filter(Class::isRecord);
  }

  Optional<String> defaultText() {
    return Optional.ofNullable(declaration.getAnnotation(DefaultValue.class))
        .map(stated -> String.join(",", stated.value()))
        .or(() -> type() == boolean.class ? Optional.of("false") : Optional.empty());
  }

  /** Returns the text as a value of this key's type. */
  Object convert(String text) {
    Class<?> type = ClassUtils.resolvePrimitiveIfNecessary(type());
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
    } else if (type == List.class) {
      String[] items = StringUtils.tokenizeToStringArray(text, ",");
      return items.length == 0 ? List.of(text) : List.of(items);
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

  /** Spring's units are powers of two, as those of Kubernetes with an i are. */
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
