package io.github.kubeinformer.autoconfigure;

import static java.util.Objects.requireNonNullElse;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PartialObjectMetadata;
import io.github.kubeinformer.internal.client.resource.Content;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.client.resource.Placement;
import io.github.kubeinformer.internal.client.resource.Scope;
import io.github.kubeinformer.internal.client.resource.WatchedResource;
import io.github.kubeinformer.internal.informer.Definition;
import io.github.kubeinformer.internal.informer.Readiness;
import io.github.kubeinformer.internal.support.ConfigurationException;
import io.github.kubeinformer.internal.support.Text;
import io.github.kubeinformer.internal.watch.Clusters;
import java.time.Duration;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.context.properties.bind.DefaultValue;

/**
 * The keys of one informer, and the definition that they give.
 *
 * @param resource The resource as kubectl takes it, such as pods or widgets.acme.com. By default,
 *     the informer's name.
 * @param type A model class, instead of a resource.
 * @param namespaces Namespaces to watch, with one watch each. By default, the application's own.
 * @param allNamespaces Whether to watch all namespaces.
 * @param namespaceSelector Label selector of the namespaces to follow.
 * @param labelSelector Label selector of the objects, in kubectl's syntax.
 * @param fieldSelector Field selector of the objects, in kubectl's syntax.
 * @param names The only objects to watch, with one watch each.
 * @param cluster The one cluster to watch in. By default, the application's own, "local".
 * @param clusters Clusters to watch in, as a fleet.
 * @param allClusters Whether to watch in all clusters as they come and go, as a fleet.
 * @param optional Whether the informer is empty, and holds nothing up, while its resource is not
 *     served.
 * @param readiness What the informer asks of the application's readiness.
 * @param staleAfter How long a "fresh" informer may be stale before it withdraws readiness.
 * @param resync Period for replaying the cache to handlers that name none. 0 is off.
 * @param relist Period for asking the server for everything again. 0 is off.
 * @param metadataOnly Whether to keep only metadata, as PartialObjectMetadata.
 * @param keepManagedFields Whether to keep metadata.managedFields.
 * @param indexes Field paths such as spec.nodeName, by index name.
 */
record WatchProperties(
    @Nullable String resource,
    @Nullable Class<? extends HasMetadata> type,
    @Nullable String labelSelector,
    @Nullable String fieldSelector,
    @DefaultValue List<String> names,
    @Nullable String cluster,
    @DefaultValue List<String> clusters,
    boolean allClusters,
    boolean optional,
    boolean metadataOnly,
    boolean keepManagedFields,
    @Key.MapOf(values = "field paths", example = "indexes:\n  node: spec.nodeName") @DefaultValue
        Map<String, String> indexes,
    @DefaultValue List<String> namespaces,
    @Nullable Boolean allNamespaces,
    @Nullable String namespaceSelector,
    @Nullable Readiness readiness,
    @Nullable Duration staleAfter,
    @Nullable Duration resync,
    @Nullable Duration relist) {

  /**
   * What informers inherit.
   *
   * @param namespaces Namespaces to watch, with one watch each. By default, the application's own.
   * @param allNamespaces Whether to watch all namespaces.
   * @param namespaceSelector Label selector of the namespaces to follow.
   * @param readiness What an informer asks of the application's readiness.
   * @param staleAfter How long a "fresh" informer may be stale before it withdraws readiness.
   * @param resync Period for replaying the cache to handlers that name none. 0 is off.
   * @param relist Period for asking the server for everything again. 0 is off.
   */
  record Defaults(
      @DefaultValue List<String> namespaces,
      @DefaultValue("false") boolean allNamespaces,
      @Nullable String namespaceSelector,
      @DefaultValue("synced") Readiness readiness,
      @DefaultValue("2m") Duration staleAfter,
      @DefaultValue("0") Duration resync,
      @DefaultValue("0") Duration relist) {}

  static List<Definition> read(Map<String, Section> entries, Section inherited, Set<String> known) {
    // Read first, so that a mistake is found even if no informer inherits it.
    Defaults defaults = inherited.bind(Defaults.class);
    Scope usual =
        scope(
                inherited,
                defaults.namespaces(),
                defaults.allNamespaces(),
                defaults.namespaceSelector())
            .orElseThrow();
    return entries.entrySet().stream()
        .map(
            entry ->
                bind(entry.getValue())
                    .definition(entry.getKey(), entry.getValue(), defaults, usual, known))
        .toList();
  }

  private static WatchProperties bind(Section entry) {
    if (entry.text("type").isPresent() && entry.text("resource").isPresent()) {
      throw new ConfigurationException(
          entry.name("type") + " and " + entry.name("resource") + " are both set.",
          "Keep one: a class already says which resource it is.");
    }
    return entry.bind(WatchProperties.class);
  }

  private Definition definition(
      String name, Section entry, Defaults defaults, Scope usual, Set<String> known) {
    WatchedResource watched = watched(name, entry);
    Optional<Scope> own = scope(entry, namespaces, allNamespaces, namespaceSelector);
    Definition.Coverage coverage =
        new Definition.Coverage(own.orElse(usual), own.isEmpty(), optional);
    Optional<ConfigurationException> conflict = coverage.conflictWith(watched.type());
    if (conflict.isPresent()) {
      throw conflict
          .get()
          .at(entry.name(namespaces.isEmpty() ? "namespace-selector" : "namespaces"));
    }
    Content content = Content.of(metadataOnly, keepManagedFields);
    return new Definition(
        name,
        watched,
        metadataOnly ? PartialObjectMetadata.class : watched.model(),
        placement(entry, known),
        coverage,
        Definition.Filter.of(
            requireNonNullElse(labelSelector, ""),
            requireNonNullElse(fieldSelector, ""),
            names,
            content,
            entry::name),
        requireNonNullElse(readiness, defaults.readiness()),
        requireNonNullElse(staleAfter, defaults.staleAfter()),
        requireNonNullElse(resync, defaults.resync()),
        requireNonNullElse(relist, defaults.relist()),
        Definition.indexes(indexes, content, index -> entry.name("indexes." + index)));
  }

  private Placement placement(Section entry, Set<String> known) {
    Map<String, Supplier<Placement>> chosen = new LinkedHashMap<>();
    if (cluster != null) {
      String name = cluster;
      chosen.put("cluster", () -> new Placement.One(among(known, name)));
    }
    if (!clusters.isEmpty()) {
      chosen.put(
          "clusters",
          () ->
              new Placement.Some(
                  clusters.stream()
                      .map(name -> among(known, name))
                      .collect(Collectors.toUnmodifiableSet())));
    }
    if (allClusters) {
      chosen.put("all-clusters", Placement.All::new);
    }
    return onlyOne(entry, chosen, "cluster, clusters and all-clusters")
        .orElse(new Placement.One(ObjectId.LOCAL));
  }

  private static String among(Set<String> known, String name) {
    return Text.sameName(name, known)
        .orElseThrow(
            () ->
                name.equals("*")
                    ? new ConfigurationException(
                        "'*' is not a cluster's name.",
                        "To watch in every cluster, set all-clusters: true instead.")
                    : Clusters.unknown(name, known));
  }

  private WatchedResource watched(String name, Section entry) {
    if (type != null) {
      return ConfigurationException.at(entry.name("type"), () -> WatchedResource.of(type));
    }
    return ConfigurationException.at(
        entry.name("resource")
            + (resource == null ? " is not set, so the informer's name stands for it" : ""),
        () -> WatchedResource.of(requireNonNullElse(resource, name)));
  }

  /** Returns nothing if none of the three keys of a scope is set. */
  static Optional<Scope> scope(
      Section section, List<String> fixed, @Nullable Boolean all, @Nullable String selector) {
    Map<String, Supplier<Scope>> chosen = new LinkedHashMap<>();
    if (!fixed.isEmpty()) {
      chosen.put("namespaces", () -> Scope.fixed(fixed));
    }
    if (Boolean.TRUE.equals(all)) {
      chosen.put("all-namespaces", Scope.All::new);
    }
    if (selector != null) {
      chosen.put("namespace-selector", () -> Scope.selected(selector));
    }
    return onlyOne(section, chosen, "namespaces, all-namespaces and namespace-selector")
        .or(() -> Optional.ofNullable(all).map(no -> new Scope.Own()));
  }

  /**
   * Returns the one choice that was made, and throws if there are several. The map's keys are the
   * settings that made each choice.
   */
  private static <R> Optional<R> onlyOne(
      Section section, Map<String, Supplier<R>> chosen, String keys) {
    if (chosen.size() > 1) {
      throw new ConfigurationException(
          chosen.keySet().stream().map(section::name).collect(Collectors.joining(" and "))
              + " contradict each other.",
          "Keep one of " + keys + ".");
    }
    return chosen.entrySet().stream()
        .findFirst()
        .map(choice -> ConfigurationException.at(section.name(choice.getKey()), choice.getValue()));
  }
}
