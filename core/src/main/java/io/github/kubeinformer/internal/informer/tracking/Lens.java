package io.github.kubeinformer.internal.informer.tracking;

import io.github.kubeinformer.internal.store.Computed;
import io.github.kubeinformer.internal.store.StoredObject;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * How much of each selected object a read shows.
 *
 * @param view what a view makes of an object, where a failure keeps the last value; null for the
 *     object itself
 * @param presenceOnly it shows only whether there is an object, or a value
 */
public record Lens(@Nullable Function<StoredObject, Computed<?>> view, boolean presenceOnly) {
  public static final Lens OBJECTS = new Lens(null, false);
  public static final Lens KEYS = new Lens(null, true);
}
