package io.github.kubeinformer.internal.informer;

import static io.github.kubeinformer.internal.support.Text.printable;
import static java.util.Objects.requireNonNull;
import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PartialObjectMetadata;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.internal.binding.Binding;
import io.github.kubeinformer.internal.client.resource.Content;
import io.github.kubeinformer.internal.client.resource.FieldSelector;
import io.github.kubeinformer.internal.client.resource.LabelSelector;
import io.github.kubeinformer.internal.client.resource.Placement;
import io.github.kubeinformer.internal.client.resource.ResourceType;
import io.github.kubeinformer.internal.client.resource.Scope;
import io.github.kubeinformer.internal.client.resource.Target;
import io.github.kubeinformer.internal.client.resource.WatchedResource;
import io.github.kubeinformer.internal.options.InformerSettings;
import io.github.kubeinformer.internal.options.OptionValues;
import io.github.kubeinformer.internal.store.FieldPath;
import io.github.kubeinformer.internal.support.ConfigurationException;
import io.github.kubeinformer.internal.support.Text;
import java.time.Duration;
import java.util.Collections;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.TreeSet;
import java.util.function.UnaryOperator;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * The checked description of one informer, from the settings or from an {@link InformerSpec}.
 *
 * @param type the class that its objects are bound to
 * @param resync the period of resyncs, where zero means none, as it does for {@code relist}
 */
public record Definition(
    String name,
    WatchedResource resource,
    Class<? extends HasMetadata> type,
    Placement placement,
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
   * The namespaces to watch, and whether the resource may be absent.
   *
   * @param inherited whether the scope is a default, which a cluster-scoped resource ignores
   */
  public record Coverage(Scope scope, boolean inherited, boolean optional) {
    /** Returns an error if the scope picks namespaces, but the type is cluster-scoped. */
    public Optional<ConfigurationException> conflictWith(@Nullable ResourceType type) {
      return type == null || type.namespaced() || inherited || !scope.picksNamespaces()
          ? Optional.empty()
          : Optional.of(
              new ConfigurationException(
                  printable(type) + " is cluster-scoped, so it has no namespaces to choose from.",
                  "Remove namespaces and namespace-selector. If it is a namespaced custom resource,"
                      + " its class must implement Namespaced."));
    }
  }

  /**
   * Which objects to keep, and how much of each. The selectors are in canonical form, and an empty
   * set of names admits any name.
   */
  public record Filter(
      String labelSelector, String fieldSelector, Set<String> names, Content content) {

    private static final int MOST_NAMES = 100;

    /**
     * Checks the selectors and names. {@code place} turns a key such as "label-selector" into the
     * setting's name for error messages.
     */
    public static Filter of(
        String labels,
        String fields,
        List<String> names,
        Content content,
        UnaryOperator<String> place) {
      FieldSelector selector =
          ConfigurationException.at(
              place.apply("field-selector"), () -> FieldSelector.parse(fields));
      return new Filter(
          ConfigurationException.at(
              place.apply("label-selector"), () -> LabelSelector.parse(labels).toString()),
          selector.toString(),
          ConfigurationException.at(place.apply("names"), () -> checked(names, selector)),
          content);
    }

    private static Set<String> checked(List<String> written, FieldSelector selector) {
      Set<String> names = new TreeSet<>(written.stream().map(String::strip).toList());
      if (names.size() > MOST_NAMES) {
        throw new ConfigurationException(
            "There are " + names.size() + ", and each takes a watch.",
            "Give at most 100, or use a label selector.");
      } else if (!names.isEmpty() && selector.requires("metadata.name")) {
        throw new ConfigurationException(
            "The field selector picks a name too.", "Take metadata.name out of it.");
      }
      for (String name : names) {
        if (!name.matches("(?!\\.\\.?$)[^/%*\\s\\p{C}{}\\[\\]]{1,253}")) {
          throw new ConfigurationException(
              Text.quoted(name) + " is not an object's name.",
              "List each whole name by itself, without its namespace.");
        }
      }
      return Collections.unmodifiableSet(names);
    }

    /** Returns the names that each get a partition of their own. An empty name stands for all. */
    public Set<String> partitionNames() {
      return names.isEmpty() ? Set.of("") : names;
    }

    public boolean admits(String name) {
      return names.isEmpty() || names.contains(name);
    }
  }

  /** Checks the spec of an informer that is opened at run time. */
  public static Definition of(InformerSpec<?> spec) {
    InformerSettings<?> given = OptionValues.of(spec);
    WatchedResource resource =
        given.modelClass() != null
            ? WatchedResource.of(given.modelClass())
            : WatchedResource.of(requireNonNull(given.resource()));
    Coverage coverage = new Coverage(scope(given.namespaces()), false, given.optional());
    Optional<ConfigurationException> conflict = coverage.conflictWith(resource.type());
    if (conflict.isPresent()) {
      throw conflict.get();
    }
    Set<String> taken = builtInIndexes();
    Stream.concat(given.indexes().keySet().stream(), given.computedIndexes().keySet().stream())
        .forEach(index -> claim(taken, index, "index " + Text.quoted(index)));
    Content content =
        Content.of(given.type() == PartialObjectMetadata.class, given.keepManagedFields());
    return new Definition(
        requireNonNullElse(given.name(), resource.name().name()),
        resource,
        given.type(),
        new Placement.One(given.cluster()),
        coverage,
        Filter.of(
            given.labelSelector(),
            given.fieldSelector(),
            given.names(),
            content,
            key -> key.replace('-', ' ')),
        Readiness.IGNORE,
        Duration.ZERO,
        given.resync(),
        given.relist(),
        indexes(given.indexes(), content, index -> "index " + Text.quoted(index)));
  }

  /** Refuses the informer if its class cannot be bound. Hold no lock. */
  public void checkClass(Binding binding) {
    try {
      binding.check(type);
    } catch (ConfigurationException fault) {
      throw fault.at("Informer " + Text.quoted(name));
    }
  }

  /** Returns a copy with another scope and content. */
  public Definition with(Scope scope, Content content) {
    return new Definition(
        name,
        resource,
        type,
        placement,
        new Coverage(scope, false, coverage.optional()),
        new Filter(filter.labelSelector(), filter.fieldSelector(), filter.names(), content),
        readiness,
        staleAfter,
        resync,
        relist,
        indexes);
  }

  /**
   * Checks field-path indexes. {@code place} turns an index's name into the setting's name for
   * error messages.
   */
  public static Map<String, FieldPath> indexes(
      Map<String, String> paths, Content content, UnaryOperator<String> place) {
    Map<String, FieldPath> indexes = new LinkedHashMap<>();
    Set<String> taken = builtInIndexes();
    paths.forEach(
        (index, text) -> {
          FieldPath path =
              ConfigurationException.at(place.apply(index), () -> FieldPath.parse(text));
          claim(taken, index, place.apply(index));
          if (content.isMetadataOnly() && !path.steps().get(0).equals("metadata")) {
            throw new ConfigurationException(
                place.apply(index) + ": a metadata-only informer has no " + Text.quoted(text) + ".",
                "Index a field under metadata, or keep whole objects.");
          }
          indexes.put(index, path);
        });
    return Collections.unmodifiableMap(indexes);
  }

  private static Scope scope(InformerSettings.Namespaces given) {
    if (given.selector() != null) {
      return Scope.selected(given.selector());
    } else if (!given.fixed().isEmpty()) {
      return Scope.fixed(given.fixed());
    }
    return given.all() ? new Scope.All() : new Scope.Own();
  }

  private static Set<String> builtInIndexes() {
    return new HashSet<>(Set.of(BY_NAMESPACE, BY_OWNER));
  }

  private static void claim(Set<String> taken, String index, String place) {
    if (!taken.add(Text.relaxed(index))) {
      throw new ConfigurationException(
          place + ": an index of that name exists already.",
          "Choose another name. 'namespace' and 'owner' are built in.");
    }
  }

  /** Returns what one partition watches. An empty namespace or name stands for all. */
  Target target(String cluster, ResourceType served, String namespace, String name) {
    String fields =
        name.isEmpty()
            ? filter.fieldSelector()
            : FieldSelector.parse(filter.fieldSelector()).andName(name).toString();
    return new Target(cluster, served, namespace, filter.labelSelector(), fields, filter.content());
  }

  public Definition named(String another) {
    return new Definition(
        another,
        resource,
        type,
        placement,
        coverage,
        filter,
        readiness,
        staleAfter,
        resync,
        relist,
        indexes);
  }

  public Definition in(Placement clusters) {
    return new Definition(
        name,
        resource,
        type,
        clusters,
        coverage,
        filter,
        readiness,
        staleAfter,
        resync,
        relist,
        indexes);
  }
}
