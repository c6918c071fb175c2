package io.github.kubeinformer.internal.options;

import io.fabric8.kubernetes.api.model.HasMetadata;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * The arguments that an {@code InformerSpec} was given. They are not checked until the informer is
 * opened.
 *
 * @param modelClass null if the resource is given by its name
 * @param resource null if the resource is given by its class
 * @param name null if the informer is named after its resource
 * @param indexes field paths by index name
 * @param computedIndexes functions by index name
 * @param <T> the Java type that objects are bound to
 */
public record InformerSettings<T extends HasMetadata>(
    Class<T> type,
    @Nullable Class<? extends HasMetadata> modelClass,
    @Nullable String resource,
    @Nullable String name,
    String cluster,
    Namespaces namespaces,
    String labelSelector,
    String fieldSelector,
    List<String> names,
    boolean optional,
    boolean keepManagedFields,
    Duration resync,
    Duration relist,
    Map<String, String> indexes,
    Map<String, Function<? super T, ? extends Collection<String>>> computedIndexes) {

  /**
   * At most one of these is set. With none, the informer watches the application's own namespace.
   */
  public record Namespaces(List<String> fixed, boolean all, @Nullable String selector) {}
}
