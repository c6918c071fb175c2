package io.github.kubeinformer.internal.store;

import java.lang.reflect.Field;
import java.lang.reflect.Modifier;
import java.math.BigDecimal;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Collection;
import java.util.HashMap;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.UUID;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NativeDetector;
import org.springframework.util.ReflectionUtils;

/**
 * A record of everything that an instance holds, to tell later whether any of it has changed. If it
 * holds something that cannot be looked into, every answer is the cautious one. Not thread-safe.
 */
final class ObjectGraph {
  /** An instance with a cycle ends here. */
  private static final int DEEPEST = 64;

  private static final int MOST_PARTS_OF_A_RESULT = 64;

  private static final Object[] NOTHING = {};

  private static final Set<Class<?>> VALUES =
      Set.of(
          String.class,
          Boolean.class,
          Integer.class,
          Long.class,
          Double.class,
          Float.class,
          Short.class,
          Byte.class,
          Character.class,
          BigDecimal.class,
          BigInteger.class,
          UUID.class);

  /** A wrapper or a view is not among these, since it hides the collection that is behind it. */
  private static final Set<Class<?>> CONTAINERS =
      Set.of(
          ArrayList.class, HashMap.class, LinkedHashMap.class, HashSet.class, LinkedHashSet.class);

  private enum Kind {
    VALUE,
    CONTAINER,
    BEAN,
    OPAQUE
  }

  private record Shape(Kind kind, List<Field> fields) {}

  private static final ClassValue<Shape> SHAPES =
      new ClassValue<>() {
        @Override
        protected Shape computeValue(Class<?> type) {
          return shapeOf(type);
        }
      };

  /** A part that holds others, with those that it held. */
  @SuppressWarnings("ArrayRecordComponent") // Never compared.
  private record Part(Object instance, Shape shape, @Nullable Object[] content) {}

  private final List<Part> parts = new ArrayList<>();
  private final int mostParts;
  private final boolean complete;

  private ObjectGraph(@Nullable Object root, int mostParts) {
    this.mostParts = mostParts;
    this.complete = add(root, 0);
  }

  static ObjectGraph of(Object root) {
    return new ObjectGraph(root, Integer.MAX_VALUE);
  }

  boolean isUnchanged() {
    for (int i = 0; complete && i < parts.size(); i++) {
      if (!holdsTheSame(parts.get(i))) {
        return false;
      }
    }
    return complete;
  }

  private static boolean holdsTheSame(Part part) {
    @Nullable Object[] before = part.content();
    if (part.shape().kind() == Kind.BEAN) {
      List<Field> fields = part.shape().fields();
      for (int i = 0; i < before.length; i++) {
        if (!isSame(ReflectionUtils.getField(fields.get(i), part.instance()), before[i])) {
          return false;
        }
      }
      return true;
    }
    @Nullable Object[] now = contentOf(part.instance(), part.shape());
    for (int i = 0; i < now.length && i < before.length; i++) {
      if (!isSame(now[i], before[i])) {
        return false;
      }
    }
    return now.length == before.length;
  }

  /** A part that was replaced by an equal one has not been recorded, and so is a change. */
  @SuppressWarnings("ReferenceEquality")
  private static boolean isSame(@Nullable Object now, @Nullable Object before) {
    return now == before || (now != null && isValue(now) && now.equals(before));
  }

  /** Tells whether no change of the recorded instance could change another. */
  @SuppressWarnings("ReferenceEquality")
  boolean isApartFrom(@Nullable Object other) {
    ObjectGraph its = new ObjectGraph(other, MOST_PARTS_OF_A_RESULT);
    for (Part theirs : its.parts) {
      for (Part ours : parts) {
        if (ours.instance() == theirs.instance()) {
          return false;
        }
      }
    }
    return its.complete;
  }

  private boolean add(@Nullable Object instance, int depth) {
    if (instance == null || instance instanceof String) {
      return true;
    }
    Shape shape = SHAPES.get(instance.getClass());
    if (shape.kind() == Kind.VALUE) {
      return true;
    } else if (shape.kind() == Kind.OPAQUE || depth == DEEPEST || parts.size() == mostParts) {
      return false;
    }
    @Nullable Object[] content = contentOf(instance, shape);
    parts.add(new Part(instance, shape, content));
    for (Object held : content) {
      if (held != null && !add(held, depth + 1)) {
        return false;
      }
    }
    return true;
  }

  private static boolean isValue(Object instance) {
    return instance instanceof String || SHAPES.get(instance.getClass()).kind() == Kind.VALUE;
  }

  private static @Nullable Object[] contentOf(Object instance, Shape shape) {
    if (shape.kind() == Kind.BEAN) {
      @Nullable Object[] content = new Object[shape.fields().size()];
      for (int i = 0; i < content.length; i++) {
        content[i] = ReflectionUtils.getField(shape.fields().get(i), instance);
      }
      return content;
    } else if (instance instanceof Map<?, ?> map) {
      if (map.isEmpty()) {
        return NOTHING;
      }
      List<@Nullable Object> content = new ArrayList<>(2 * map.size());
      map.forEach(
          (key, value) -> {
            content.add(key);
            content.add(value);
          });
      return content.toArray();
    }
    Collection<?> items = (Collection<?>) instance;
    return items.isEmpty() ? NOTHING : items.toArray();
  }

  /**
   * Tells whether the class is one of those behind {@code List.of}, {@code Set.of} or {@code
   * Map.of}.
   */
  private static boolean isImmutableCollection(Class<?> type) {
    return type.getNestHost().equals(List.of().getClass().getNestHost())
        && (Collection.class.isAssignableFrom(type) || Map.class.isAssignableFrom(type));
  }

  private static Shape shapeOf(Class<?> type) {
    if (VALUES.contains(type)
        || Enum.class.isAssignableFrom(type)
        || type.getPackageName().equals("java.time")) {
      return new Shape(Kind.VALUE, List.of());
    } else if (CONTAINERS.contains(type) || isImmutableCollection(type)) {
      return new Shape(Kind.CONTAINER, List.of());
    }
    List<Field> fields = new ArrayList<>();
    ReflectionUtils.doWithFields(type, fields::add, it -> !Modifier.isStatic(it.getModifiers()));
    boolean readable =
        !type.isArray()
            // A native image shows only the fields that were registered.
            && !NativeDetector.inNativeImage()
            && type.getClassLoader() != null
            && fields.stream().allMatch(Field::trySetAccessible);
    return new Shape(readable ? Kind.BEAN : Kind.OPAQUE, List.copyOf(fields));
  }
}
