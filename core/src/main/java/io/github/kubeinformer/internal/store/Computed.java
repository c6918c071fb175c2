package io.github.kubeinformer.internal.store;

import org.jspecify.annotations.Nullable;

/**
 * What a projection or an index function makes of one state of an object.
 *
 * @param succeeded false if the object does not fit its class, or the function threw
 * @param <V> the function's result
 */
public record Computed<V>(boolean succeeded, @Nullable V value) {
  public static <V> Computed<V> of(@Nullable V value) {
    return new Computed<>(true, value);
  }

  public static <V> Computed<V> failed() {
    return new Computed<>(false, null);
  }
}
