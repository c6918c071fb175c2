package io.github.kubeinformer.autoconfigure;

import static java.util.Objects.requireNonNull;

import java.lang.annotation.ElementType;
import java.lang.annotation.Retention;
import java.lang.annotation.RetentionPolicy;
import java.lang.annotation.Target;
import java.lang.reflect.Parameter;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.stream.Stream;
import org.springframework.beans.BeanUtils;
import org.springframework.boot.context.properties.bind.DataObjectPropertyName;
import org.springframework.core.ResolvableType;

/** A key that the settings allow. Each component of a properties record declares one. */
record Key(String name, Parameter declaration) {

  /** Describes what a map holds, for the message to someone who wrote a list or a value instead. */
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

  /** Returns the record that declares the keys below this key, or below each name of its map. */
  Optional<Class<?>> section() {
    return Optional.<Class<?>>of(
            isMap()
                ? ResolvableType.forType(declaration.getParameterizedType()).getGeneric(1).toClass()
                : type())
        .filter(Class::isRecord);
  }
}
