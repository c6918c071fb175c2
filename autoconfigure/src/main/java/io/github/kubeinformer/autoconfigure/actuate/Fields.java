package io.github.kubeinformer.autoconfigure.actuate;

import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import org.springframework.util.ObjectUtils;

/** Builds a plain map, so that the application's own JSON settings cannot rename a field. */
record Fields(Map<String, Object> map) {

  Fields() {
    this(new LinkedHashMap<>());
  }

  /** An empty optional is left out. */
  Fields with(String name, Object value) {
    (value instanceof Optional<?> optional ? optional : Optional.of(value))
        .ifPresent(present -> map.put(name, present));
    return this;
  }

  /** An empty list or map is left out. */
  Fields withAny(String name, Object items) {
    return ObjectUtils.isEmpty(items) ? this : with(name, items);
  }
}
