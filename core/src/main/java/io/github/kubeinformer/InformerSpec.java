package io.github.kubeinformer;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PartialObjectMetadata;
import io.github.kubeinformer.internal.options.OptionValues;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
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
public final class InformerSpec<T extends HasMetadata> {

  /** Changed only between being copied and being put in a final field. */
  private static final class Values {
    @Nullable String name;
    @Nullable Class<? extends HasMetadata> modelClass;
    @Nullable String resource;
    String cluster = "local";
    List<String> namespaces = List.of();
    boolean allNamespaces;
    @Nullable String namespaceSelector;
    String labelSelector = "";
    String fieldSelector = "";
    List<String> names = List.of();
    boolean optional;
    boolean keepManagedFields;
    Duration resync = Duration.ZERO;
    Duration relist = Duration.ZERO;
    final Map<String, String> indexes = new LinkedHashMap<>();

    Values copy() {
      Values copy = new Values();
      copy.name = name;
      copy.modelClass = modelClass;
      copy.resource = resource;
      copy.cluster = cluster;
      copy.scope(namespaces, allNamespaces, namespaceSelector);
      copy.labelSelector = labelSelector;
      copy.fieldSelector = fieldSelector;
      copy.names = names;
      copy.optional = optional;
      copy.keepManagedFields = keepManagedFields;
      copy.resync = resync;
      copy.relist = relist;
      copy.indexes.putAll(indexes);
      return copy;
    }

    void scope(List<String> fixed, boolean all, @Nullable String selector) {
      namespaces = fixed;
      allNamespaces = all;
      namespaceSelector = selector;
    }
  }

  private final Class<T> type;
  private final Values values;
  private final Map<String, Function<? super T, ? extends Collection<String>>> computed;

  private InformerSpec(
      Class<T> type,
      Values values,
      Map<String, Function<? super T, ? extends Collection<String>>> computed) {
    this.type = type;
    this.computed = computed;
    this.values = values;
  }

  /** Watches the resource of a model class, built-in or custom. */
  public static <T extends HasMetadata> InformerSpec<T> of(Class<T> type) {
    return new InformerSpec<T>(requireNonNull(type), new Values(), Map.of())
        .with(v -> v.modelClass = type);
  }

  /** Watches a resource named as kubectl takes it, such as {@code widgets.acme.com}. */
  public static InformerSpec<GenericKubernetesResource> of(String resource) {
    return new InformerSpec<>(GenericKubernetesResource.class, new Values(), Map.of())
        .with(v -> v.resource = requireNonNull(resource));
  }

  /** Names the informer in logs, status and health. The default is the resource's name. */
  public InformerSpec<T> named(String name) {
    return with(v -> v.name = requireNonNull(name));
  }

  /** Watches these namespaces, at least one, with one watch each. */
  public InformerSpec<T> inNamespaces(String... namespaces) {
    return inNamespaces(List.of(namespaces));
  }

  /** Watches these namespaces, at least one, with one watch each. */
  public InformerSpec<T> inNamespaces(Collection<String> namespaces) {
    if (namespaces.isEmpty()) {
      throw new IllegalArgumentException("Name at least one namespace, or use inAllNamespaces().");
    }
    return with(v -> v.scope(List.copyOf(namespaces), false, null));
  }

  /** Watches all namespaces with one watch. */
  public InformerSpec<T> inAllNamespaces() {
    return with(v -> v.scope(List.of(), true, null));
  }

  /** Follows the namespaces whose labels match, with one watch each. */
  public InformerSpec<T> inNamespacesMatching(String labelSelector) {
    return with(v -> v.scope(List.of(), false, requireNonNull(labelSelector)));
  }

  /**
   * Watches in one of {@link InformerClusters#names}. Removing that cluster closes the informer.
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

  /** Watches only objects of these names, from 1 to 100, with one watch each. */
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

  /** Fetches and keeps only each object's metadata. */
  public InformerSpec<PartialObjectMetadata> metadataOnly() {
    if (!computed.isEmpty()) {
      throw new IllegalArgumentException(
          "An index function would be given objects of another type. Call metadataOnly() before"
              + " withIndex().");
    }
    return new InformerSpec<>(PartialObjectMetadata.class, values, Map.of());
  }

  /** Keeps {@code metadata.managedFields}, which is otherwise dropped on arrival. */
  public InformerSpec<T> keepingManagedFields() {
    return with(v -> v.keepManagedFields = true);
  }

  /**
   * Sets the resync period of handlers that name none. Zero is off; otherwise from 1 ms to 365
   * days.
   */
  public InformerSpec<T> withResync(Duration period) {
    return with(v -> v.resync = OptionValues.checkPeriod("resync", period));
  }

  /** Sets a period for listing everything again. Zero is off; otherwise from 1 ms to 365 days. */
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
        new LinkedHashMap<>(computed);
    more.put(requireNonNull(index), requireNonNull(values));
    return new InformerSpec<>(type, this.values, Collections.unmodifiableMap(more));
  }

  private InformerSpec<T> with(Consumer<Values> change) {
    Values copy = values.copy();
    change.accept(copy);
    return new InformerSpec<>(type, copy, computed);
  }

  /** Returns the Java type that objects are bound to. */
  public Class<T> type() {
    return type;
  }

  /** Returns the name given to {@link #named}. */
  public Optional<String> name() {
    return Optional.ofNullable(values.name);
  }

  /** Returns the class given to {@link #of(Class)}. */
  public Optional<Class<? extends HasMetadata>> modelClass() {
    return Optional.ofNullable(values.modelClass);
  }

  /** Returns the name given to {@link #of(String)}. */
  public Optional<String> resource() {
    return Optional.ofNullable(values.resource);
  }

  /** Returns the name given to {@link #inCluster}, or {@code local}. */
  public String cluster() {
    return values.cluster;
  }

  /** Returns the fixed namespaces; empty for any other scope. */
  public List<String> namespaces() {
    return values.namespaces;
  }

  /** Tells whether the scope is all namespaces. */
  public boolean isAllNamespaces() {
    return values.allNamespaces;
  }

  /** Returns the selector given to {@link #inNamespacesMatching}. */
  public Optional<String> namespaceSelector() {
    return Optional.ofNullable(values.namespaceSelector);
  }

  /** Returns the label selector; empty selects everything. */
  public String labelSelector() {
    return values.labelSelector;
  }

  /** Returns the field selector; empty selects everything. */
  public String fieldSelector() {
    return values.fieldSelector;
  }

  /** Tells whether the resource may be absent. */
  public boolean isOptional() {
    return values.optional;
  }

  /** Tells whether {@code managedFields} is kept. */
  public boolean keepsManagedFields() {
    return values.keepManagedFields;
  }

  /** Returns the resync period; zero is off. */
  public Duration resync() {
    return values.resync;
  }

  /** Returns the relist period; zero is off. */
  public Duration relist() {
    return values.relist;
  }

  /** Returns each index's field path by its name. */
  public Map<String, String> indexes() {
    return Collections.unmodifiableMap(values.indexes);
  }

  /** Returns each index's function by its name. */
  public Map<String, Function<? super T, ? extends Collection<String>>> computedIndexes() {
    return computed;
  }

  /** Returns the names given to {@link #withNames}; empty selects everything. */
  public List<String> names() {
    return values.names;
  }
}
