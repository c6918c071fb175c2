package io.github.kubeinformer.internal.store;

import java.util.IdentityHashMap;
import java.util.Map;
import java.util.Objects;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * Binds one state of one object for the user's index functions and projections. A function gets the
 * instance that the previous one had, unless that function changed it or kept a mutable part of it.
 * So no function can tell that it shares. Confined to one thread.
 */
public final class SharedBinding {
  /** For a function that runs alone. It keeps nothing, so any thread may use it. */
  public static final SharedBinding NONE = new SharedBinding();

  /** An instance, as it was before any function had it, and what the last function made of it. */
  private record Used(Object bound, ObjectGraph before, Computed<?> result) {
    boolean isAsNew() {
      return before.isUnchanged() && before.isApartFrom(result.value());
    }
  }

  private @Nullable Map<Decoder<?>, Used> used;

  /** With {@code hasOthers}, more functions will ask for the object with the same decoder. */
  @SuppressWarnings("unchecked") // Each instance was bound by the decoder that is its key.
  public <T, V> Computed<V> apply(
      Decoder<T> decoder,
      StoredObject object,
      boolean hasOthers,
      Function<T, Computed<V>> function) {
    Used last = used == null ? null : used.remove(decoder);
    boolean reused = last != null && last.isAsNew();
    T bound = last != null && reused ? (T) last.bound() : decoder.tryDecode(object).orElse(null);
    if (bound == null) {
      return Computed.failed();
    } else if (!hasOthers || equals(NONE)) {
      return function.apply(bound);
    }
    ObjectGraph before = last != null && reused ? last.before() : ObjectGraph.of(bound);
    Computed<V> result = function.apply(bound);
    used = Objects.requireNonNullElseGet(used, () -> new IdentityHashMap<>(1));
    used.put(decoder, new Used(bound, before, result));
    return result;
  }
}
