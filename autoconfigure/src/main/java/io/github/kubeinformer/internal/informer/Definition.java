package io.github.kubeinformer.internal.informer;

import static io.github.kubeinformer.internal.text.Text.printable;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PartialObjectMetadata;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.internal.resource.Content;
import io.github.kubeinformer.internal.resource.FieldSelector;
import io.github.kubeinformer.internal.resource.LabelSelector;
import io.github.kubeinformer.internal.resource.ResourceType;
import io.github.kubeinformer.internal.resource.Scope;
import io.github.kubeinformer.internal.resource.Target;
import io.github.kubeinformer.internal.resource.WatchedResource;
import io.github.kubeinformer.internal.store.FieldPath;
import io.github.kubeinformer.internal.text.Mistake;
import io.github.kubeinformer.internal.text.Text;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;

/**
 * One informer, from the settings or from a spec.
 *
 * @param type what its objects are bound to
 * @param resync zero is off, as for {@code relist}
 */
public record Definition(
    String name,
    WatchedResource resource,
    Class<? extends HasMetadata> type,
    Coverage coverage,
    Filter filter,
    Readiness readiness,
    Duration staleAfter,
    Duration resync,
    Duration relist,
    Map<String, FieldPath> indexes) {

  /** The indexes that every informer has. */
  public static final String BY_NAMESPACE = "namespace";

  public static final String BY_OWNER = "owner";

  /**
   * Where to look.
   *
   * @param inherited the scope is a default, which a cluster-scoped resource ignores
   */
  public record Coverage(Scope scope, boolean inherited, boolean optional) {
    /** Returns the mistake if the scope cannot apply to the type. */
    public Optional<Mistake> conflictWith(@Nullable ResourceType type) {
      return type == null || type.namespaced() || inherited || !scope.picksNamespaces()
          ? Optional.empty()
          : Optional.of(
              new Mistake(
                  printable(type) + " is cluster-scoped, so it has no namespaces to choose from.",
                  "Remove namespaces and namespace-selector. If it is a namespaced custom resource,"
                      + " its class must implement Namespaced."));
    }
  }

  /** What to keep. The selectors are canonical. */
  public record Filter(String labelSelector, String fieldSelector, Content content) {
    /** {@code place} turns a key such as "label-selector" into the name to blame. */
    public static Filter of(
        String labels, String fields, Content content, UnaryOperator<String> place) {
      return new Filter(
          Mistake.at(place.apply("label-selector"), () -> LabelSelector.parse(labels).toString()),
          Mistake.at(place.apply("field-selector"), () -> FieldSelector.parse(fields).toString()),
          content);
    }
  }

  /** For an informer that is opened at run time. */
  public static Definition of(InformerSpec<?> spec) {
    WatchedResource resource =
        spec.modelClass()
            .map(WatchedResource::of)
            .orElseGet(() -> WatchedResource.of(spec.resource().orElseThrow()));
    Scope scope =
        spec.namespaceSelector()
            .map(Scope::selected)
            .orElse(spec.isAllNamespaces() ? new Scope.All() : new Scope.Own());
    Coverage coverage =
        new Coverage(
            spec.namespaces().isEmpty() ? scope : Scope.fixed(spec.namespaces()),
            false,
            spec.isOptional());
    Optional<Mistake> conflict = coverage.conflictWith(resource.type());
    if (conflict.isPresent()) {
      throw conflict.get();
    }
    Content content =
        Content.of(spec.type() == PartialObjectMetadata.class, spec.keepsManagedFields());
    return new Definition(
        spec.name().orElse(resource.name().name()),
        resource,
        spec.type(),
        coverage,
        Filter.of(
            spec.labelSelector(), spec.fieldSelector(), content, key -> key.replace('-', ' ')),
        Readiness.IGNORE,
        Duration.ZERO,
        spec.resync(),
        spec.relist(),
        indexes(spec.indexes(), content, index -> "index " + Text.quoted(index)));
  }

  /** Checks field-path indexes. {@code place} turns an index's name into the name to blame. */
  public static Map<String, FieldPath> indexes(
      Map<String, String> paths, Content content, UnaryOperator<String> place) {
    Map<String, FieldPath> indexes = new LinkedHashMap<>();
    Set<String> taken = new HashSet<>(Set.of(BY_NAMESPACE, BY_OWNER));
    paths.forEach(
        (index, text) -> {
          FieldPath path = Mistake.at(place.apply(index), () -> FieldPath.parse(text));
          if (!taken.add(Text.relaxed(index))) {
            throw new Mistake(
                place.apply(index) + ": an index of that name exists already.",
                "Choose another name. 'namespace' and 'owner' are built in.");
          }
          if (content.isMetadataOnly() && !path.steps().get(0).equals("metadata")) {
            throw new Mistake(
                place.apply(index) + ": a metadata-only informer has no " + Text.quoted(text) + ".",
                "Index a field under metadata, or keep whole objects.");
          }
          indexes.put(index, path);
        });
    return Collections.unmodifiableMap(indexes);
  }

  public Target target(ResourceType served, String namespace) {
    return new Target(
        served, namespace, filter.labelSelector(), filter.fieldSelector(), filter.content());
  }
}
