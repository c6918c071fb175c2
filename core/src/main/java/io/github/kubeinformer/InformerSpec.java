package io.github.kubeinformer;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PartialObjectMetadata;
import io.github.kubeinformer.internal.options.InformerSettings;
import io.github.kubeinformer.internal.options.InformerSettings.Namespaces;
import io.github.kubeinformer.internal.options.OptionValues;
import io.github.kubeinformer.internal.options.Options;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;

/**
 * What to watch, for {@link Informers#open}. Immutable: each method that sets something returns a
 * new spec. The methods mirror the keys under {@code informers.watch.<name>}.
 *
 * <pre>{@code
 * InformerSpec.of(ConfigMap.class).inNamespaces("team-1").withLabelSelector("app=cart")
 * }</pre>
 *
 * <p>The scope is the application's own namespace until an {@code in...} method replaces it.
 *
 * @param <T> the Java type that objects are bound to
 */
public final class InformerSpec<T extends HasMetadata> extends Options<InformerSettings<T>> {

  private InformerSpec(InformerSettings<T> values) {
    super(values);
  }

  /** Watches the resource of a model class, built-in or custom. */
  public static <T extends HasMetadata> InformerSpec<T> of(Class<T> type) {
    return new Draft(requireNonNull(type), null).toSpec(type, Map.of());
  }

  /** Watches a resource named as kubectl takes it, such as {@code widgets.acme.com}. */
  public static InformerSpec<GenericKubernetesResource> of(String resource) {
    return new Draft(null, requireNonNull(resource))
        .toSpec(GenericKubernetesResource.class, Map.of());
  }

  /** Names the informer in logs, status and health. The default is the resource's name. */
  public InformerSpec<T> named(String name) {
    return with(v -> v.name = requireNonNull(name));
  }

  /**
   * Watches these namespaces, with one watch each.
   *
   * @throws IllegalArgumentException if none is given
   */
  public InformerSpec<T> inNamespaces(String... namespaces) {
    return inNamespaces(List.of(namespaces));
  }

  /**
   * Watches these namespaces, with one watch each.
   *
   * @throws IllegalArgumentException if the collection is empty
   */
  public InformerSpec<T> inNamespaces(Collection<String> namespaces) {
    if (namespaces.isEmpty()) {
      throw new IllegalArgumentException("Name at least one namespace, or use inAllNamespaces().");
    }
    return with(v -> v.namespaces = new Namespaces(List.copyOf(namespaces), false, null));
  }

  /** Watches all namespaces with one watch. */
  public InformerSpec<T> inAllNamespaces() {
    return with(v -> v.namespaces = new Namespaces(List.of(), true, null));
  }

  /** Follows the namespaces whose labels match, with one watch each. */
  public InformerSpec<T> inNamespacesMatching(String labelSelector) {
    return with(
        v -> v.namespaces = new Namespaces(List.of(), false, requireNonNull(labelSelector)));
  }

  /**
   * Watches in the named cluster, which must be one of {@link InformerClusters#names}. Removing
   * that cluster closes the informer.
   */
  public InformerSpec<T> inCluster(String name) {
    return with(v -> v.cluster = name.strip());
  }

  /** Selects objects by label, in kubectl's syntax. */
  public InformerSpec<T> withLabelSelector(String selector) {
    return with(v -> v.labelSelector = requireNonNull(selector));
  }

  /** Selects objects by field, in kubectl's syntax. */
  public InformerSpec<T> withFieldSelector(String selector) {
    return with(v -> v.fieldSelector = requireNonNull(selector));
  }

  /**
   * Watches only the objects with these names, at most 100, with one watch each.
   *
   * @throws IllegalArgumentException if no name is given
   */
  public InformerSpec<T> withNames(String... names) {
    if (names.length == 0) {
      throw new IllegalArgumentException("Give at least one name.");
    }
    return with(v -> v.names = List.of(names));
  }

  /** Makes the informer empty, rather than unsynced or stale, while its resource is not served. */
  public InformerSpec<T> optional() {
    return with(v -> v.optional = true);
  }

  /**
   * Fetches and keeps only each object's metadata.
   *
   * @throws IllegalArgumentException if the spec already has an index function
   */
  public InformerSpec<PartialObjectMetadata> metadataOnly() {
    if (!values().computedIndexes().isEmpty()) {
      throw new IllegalArgumentException(
          "An index function would be given objects of another type. Call metadataOnly() before"
              + " withIndex().");
    }
    return new Draft(values()).toSpec(PartialObjectMetadata.class, Map.of());
  }

  /** Keeps {@code metadata.managedFields}, which is otherwise dropped on arrival. */
  public InformerSpec<T> keepingManagedFields() {
    return with(v -> v.keepManagedFields = true);
  }

  /**
   * Sets the resync period for handlers that do not set their own. Zero turns resync off.
   *
   * @throws IllegalArgumentException unless the period is zero, or from 1 ms to 365 days
   */
  public InformerSpec<T> withResync(Duration period) {
    return with(v -> v.resync = OptionValues.checkPeriod("resync", period));
  }

  /**
   * Sets how often everything is listed again. Zero turns periodic relists off.
   *
   * @throws IllegalArgumentException unless the period is zero, or from 1 ms to 365 days
   */
  public InformerSpec<T> withRelist(Duration period) {
    return with(v -> v.relist = OptionValues.checkPeriod("relist", period));
  }

  /** Adds an index on a field path, such as {@code spec.nodeName}. */
  public InformerSpec<T> withIndex(String index, String fieldPath) {
    return with(v -> v.indexes.put(requireNonNull(index), requireNonNull(fieldPath)));
  }

  /**
   * Adds an index whose values come from a function, under the contract of {@link InformerIndex}.
   */
  public InformerSpec<T> withIndex(
      String index, Function<? super T, ? extends Collection<String>> values) {
    Map<String, Function<? super T, ? extends Collection<String>>> more =
        new LinkedHashMap<>(values().computedIndexes());
    more.put(requireNonNull(index), requireNonNull(values));
    return new Draft(values()).toSpec(values().type(), Collections.unmodifiableMap(more));
  }

  private InformerSpec<T> with(Consumer<Draft> change) {
    Draft draft = new Draft(values());
    change.accept(draft);
    return draft.toSpec(values().type(), values().computedIndexes());
  }

  /** A copy of a spec's values that can be changed, so that each method sets only its own. */
  private static final class Draft {
    final @Nullable Class<? extends HasMetadata> modelClass;
    final @Nullable String resource;
    @Nullable String name;
    String cluster = "local";
    Namespaces namespaces = new Namespaces(List.of(), false, null);
    String labelSelector = "";
    String fieldSelector = "";
    List<String> names = List.of();
    boolean optional;
    boolean keepManagedFields;
    Duration resync = Duration.ZERO;
    Duration relist = Duration.ZERO;
    final Map<String, String> indexes = new LinkedHashMap<>();

    Draft(@Nullable Class<? extends HasMetadata> modelClass, @Nullable String resource) {
      this.modelClass = modelClass;
      this.resource = resource;
    }

    Draft(InformerSettings<?> from) {
      this(from.modelClass(), from.resource());
      name = from.name();
      cluster = from.cluster();
      namespaces = from.namespaces();
      labelSelector = from.labelSelector();
      fieldSelector = from.fieldSelector();
      names = from.names();
      optional = from.optional();
      keepManagedFields = from.keepManagedFields();
      resync = from.resync();
      relist = from.relist();
      indexes.putAll(from.indexes());
    }

    <T extends HasMetadata> InformerSpec<T> toSpec(
        Class<T> type, Map<String, Function<? super T, ? extends Collection<String>>> computed) {
      return new InformerSpec<>(
          new InformerSettings<>(
              type,
              modelClass,
              resource,
              name,
              cluster,
              namespaces,
              labelSelector,
              fieldSelector,
              names,
              optional,
              keepManagedFields,
              resync,
              relist,
              Collections.unmodifiableMap(indexes),
              computed));
    }
  }
}
