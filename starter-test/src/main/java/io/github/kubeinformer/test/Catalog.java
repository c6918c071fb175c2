package io.github.kubeinformer.test;

import io.fabric8.kubernetes.api.Pluralize;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.internal.informer.Definition;
import io.github.kubeinformer.internal.resource.BuiltIns;
import io.github.kubeinformer.internal.resource.ResourceName;
import io.github.kubeinformer.internal.resource.ResourceType;
import io.github.kubeinformer.internal.resource.WatchedResource;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;
import org.springframework.util.StringUtils;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** The resources that the embedded server serves, and its discovery documents. Thread-safe. */
final class Catalog {
  private static final JsonMapper JSON = JsonMapper.shared();

  // Guarded by this.
  private final Set<ResourceType> permanent = new LinkedHashSet<>(BuiltIns.types());
  private final Map<String, List<ResourceType>> defined = new LinkedHashMap<>();

  /**
   * Informers that were declared by name, whose kind and scope only an object or a CRD can tell.
   */
  private final Set<ResourceType> guessed = new LinkedHashSet<>();

  private final Set<String> spelled = new HashSet<>();

  /** Notes a declared informer. A test need not install the CRD of one that is not optional. */
  synchronized void expect(Definition informer) {
    WatchedResource resource = informer.resource();
    ResourceName name = resource.name();
    spelled.add(name.name());
    if (informer.coverage().optional()) {
      return;
    }
    if (resource.type() != null) {
      permanent.add(resource.type());
    } else if (!serves(name)) {
      guessed.add(
          new ResourceType(
              name.group(),
              name.version().isEmpty() ? "v1" : name.version(),
              name.likelyPlural(),
              name.name(),
              true));
    }
  }

  /** Returns an object's type, and serves that until the reset if nothing else does. */
  synchronized ResourceType include(HasMetadata object) {
    return typeOf(object)
        .orElseGet(
            () -> {
              String apiVersion = object.getApiVersion();
              ResourceType type =
                  object instanceof GenericKubernetesResource
                      ? new ResourceType(
                          apiVersion.substring(0, Math.max(0, apiVersion.indexOf('/'))),
                          apiVersion.substring(apiVersion.indexOf('/') + 1),
                          pluralOf(object),
                          object.getKind(),
                          true)
                      : ResourceType.of(object.getClass());
              defined.merge(
                  type.toString(),
                  List.of(type),
                  (known, more) -> Stream.concat(known.stream(), more.stream()).toList());
              return type;
            });
  }

  synchronized Optional<ResourceType> typeOf(HasMetadata object) {
    Assert.isTrue(
        StringUtils.hasText(object.getApiVersion()) && StringUtils.hasText(object.getKind()),
        "The object needs an apiVersion and a kind.");
    return all()
        .filter(
            type ->
                type.apiVersion().equals(object.getApiVersion())
                    && type.kind().equals(object.getKind()))
        .findFirst();
  }

  /** Follows a change of a CRD, which is null if it is gone. */
  synchronized void define(String name, @Nullable JsonNode crd) {
    defined.compute(name, (same, earlier) -> crd == null ? null : types(crd.path("spec")));
  }

  /** Returns whether anything was served that now is not. */
  synchronized boolean reset() {
    boolean any = !defined.isEmpty();
    defined.clear();
    return any;
  }

  synchronized boolean serves(ResourceName name) {
    return all().anyMatch(name::matches);
  }

  synchronized Optional<ResourceType> find(String apiVersion, String plural) {
    return all()
        .filter(type -> type.apiVersion().equals(apiVersion) && type.plural().equals(plural))
        .findFirst();
  }

  synchronized JsonNode groups() {
    Map<String, Set<Map<String, String>>> versions = new LinkedHashMap<>();
    all()
        .filter(type -> !type.group().isEmpty())
        .forEach(
            type ->
                versions
                    .computeIfAbsent(type.group(), none -> new LinkedHashSet<>())
                    .add(Map.of("groupVersion", type.apiVersion(), "version", type.version())));
    List<Map<String, Object>> groups =
        versions.entrySet().stream()
            .map(
                group ->
                    Map.<String, Object>of(
                        "name",
                        group.getKey(),
                        "versions",
                        group.getValue(),
                        "preferredVersion",
                        group.getValue().iterator().next()))
            .toList();
    return JSON.valueToTree(Map.of("apiVersion", "v1", "kind", "APIGroupList", "groups", groups));
  }

  synchronized Optional<JsonNode> resources(String apiVersion) {
    List<Map<String, Object>> resources =
        all()
            .filter(type -> type.apiVersion().equals(apiVersion))
            .map(
                type ->
                    Map.<String, Object>of(
                        "name",
                        type.plural(),
                        "singularName",
                        type.kind().toLowerCase(Locale.ROOT),
                        "kind",
                        type.kind(),
                        "namespaced",
                        type.namespaced(),
                        "verbs",
                        List.of("create", "delete", "get", "list", "patch", "update", "watch")))
            .toList();
    return resources.isEmpty()
        ? Optional.empty()
        : Optional.of(
            JSON.valueToTree(
                Map.of(
                    "apiVersion",
                    "v1",
                    "kind",
                    "APIResourceList",
                    "groupVersion",
                    apiVersion,
                    "resources",
                    resources)));
  }

  /** English has no one rule, so an informer's spelling goes before a guess. */
  private String pluralOf(HasMetadata object) {
    String singular = object.getKind().toLowerCase(Locale.ROOT);
    List<String> likely = List.of(Pluralize.toPlural(singular), singular + "s", singular + "es");
    return spelled.stream().filter(likely::contains).findFirst().orElse(likely.get(0));
  }

  /** What is known for sure about a resource hides what was assumed. */
  private Stream<ResourceType> all() {
    return Stream.of(
            defined.values().stream().flatMap(List::stream),
            permanent.stream(),
            guessed.stream().filter(type -> !defined.containsKey(type.toString())))
        .flatMap(types -> types)
        .distinct();
  }

  private static List<ResourceType> types(JsonNode spec) {
    return spec.path("versions")
        .valueStream()
        .filter(version -> version.path("served").asBoolean(true))
        .map(
            version ->
                new ResourceType(
                    spec.path("group").asString(""),
                    version.path("name").asString(""),
                    spec.at("/names/plural").asString(""),
                    spec.at("/names/kind").asString(""),
                    !spec.path("scope").asString("").equals("Cluster")))
        .toList();
  }
}
