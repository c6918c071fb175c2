package io.github.kubeinformer.internal.options;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.internal.client.resource.Scope;
import io.github.kubeinformer.internal.client.resource.WatchedResource;
import java.time.Duration;
import java.util.Collection;
import java.util.List;
import java.util.Map;
import java.util.function.Function;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * The arguments that an {@code InformerSpec} was given. They are checked when the informer is
 * opened, which is why the resource and the scope are suppliers.
 *
 * @param name null if the informer is named after its resource
 * @param indexes field paths by index name
 * @param computedIndexes functions by index name
 * @param <T> the Java type that objects are bound to
 */
public record InformerSettings<T extends HasMetadata>(
    Class<T> type,
    Supplier<WatchedResource> resource,
    @Nullable String name,
    String cluster,
    Supplier<Scope> scope,
    String labelSelector,
    String fieldSelector,
    List<String> names,
    boolean optional,
    boolean keepManagedFields,
    Duration resync,
    Duration relist,
    Map<String, String> indexes,
    Map<String, Function<? super T, ? extends Collection<String>>> computedIndexes) {}
