package io.github.kubeinformer;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PartialObjectMetadata;
import java.time.Duration;
import java.util.Collection;
import java.util.Collections;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Consumer;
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
    List<String> namespaces = List.of();
    boolean allNamespaces;
    @Nullable String namespaceSelector;
    String labelSelector = "";
    String fieldSelector = "";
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
      copy.scope(namespaces, allNamespaces, namespaceSelector);
      copy.labelSelector = labelSelector;
      copy.fieldSelector = fieldSelector;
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

  private InformerSpec(Class<T> type, Values values) {
    this.type = type;
    this.values = values;
  }

  /** Watches the resource of a model class, built-in or custom. */
  public static <T extends HasMetadata> InformerSpec<T> of(Class<T> type) {
    return new InformerSpec<>(requireNonNull(type), new Values()).with(v -> v.modelClass = type);
  }

  /** Watches a resource named as kubectl takes it, such as {@code widgets.acme.com}. */
  public static InformerSpec<GenericKubernetesResource> of(String resource) {
    return new InformerSpec<>(GenericKubernetesResource.class, new Values())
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

  /** Selects objects by label, in kubectl's syntax. */
  public InformerSpec<T> withLabelSelector(String selector) {
    return with(v -> v.labelSelector = requireNonNull(selector));
  }

  /** Selects objects by field, in kubectl's syntax. */
  public InformerSpec<T> withFieldSelector(String selector) {
    return with(v -> v.fieldSelector = requireNonNull(selector));
  }

  /** Makes the informer empty, rather than unsynced or stale, while its resource is not served. */
  public InformerSpec<T> optional() {
    return with(v -> v.optional = true);
  }

  /** Fetches and keeps only each object's metadata. */
  public InformerSpec<PartialObjectMetadata> metadataOnly() {
    return new InformerSpec<>(PartialObjectMetadata.class, values);
  }

  /** Keeps {@code metadata.managedFields}, which is otherwise dropped on arrival. */
  public InformerSpec<T> keepingManagedFields() {
    return with(v -> v.keepManagedFields = true);
  }

  /** Sets the resync period of handlers that name none. Zero is off. */
  public InformerSpec<T> withResync(Duration period) {
    return with(v -> v.resync = HandlerOptions.checkPeriod("resync", period));
  }

  /** Sets a period for listing everything again. Zero is off. */
  public InformerSpec<T> withRelist(Duration period) {
    return with(v -> v.relist = HandlerOptions.checkPeriod("relist", period));
  }

  /** Adds an index on a field path, such as {@code spec.nodeName}. */
  public InformerSpec<T> withIndex(String index, String fieldPath) {
    return with(v -> v.indexes.put(requireNonNull(index), requireNonNull(fieldPath)));
  }

  private InformerSpec<T> with(Consumer<Values> change) {
    Values copy = values.copy();
    change.accept(copy);
    return new InformerSpec<>(type, copy);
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
}
