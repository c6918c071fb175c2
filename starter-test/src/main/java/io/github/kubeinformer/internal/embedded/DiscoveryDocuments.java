package io.github.kubeinformer.internal.embedded;

import io.github.kubeinformer.internal.client.resource.BuiltIns;
import io.github.kubeinformer.internal.client.resource.ResourceType;
import io.github.kubeinformer.internal.testcluster.Catalog;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** What the embedded server says that it serves. */
record DiscoveryDocuments(Catalog catalog) {
  private static final JsonMapper JSON = JsonMapper.shared();

  JsonNode coreVersions() {
    return JSON.valueToTree(Map.of("kind", "APIVersions", "versions", List.of("v1")));
  }

  JsonNode noSchemas() {
    return JSON.valueToTree(Map.of("paths", Map.of()));
  }

  JsonNode groups() {
    Map<String, Set<Map<String, String>>> versions = new LinkedHashMap<>();
    catalog.types().stream()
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

  Optional<JsonNode> resources(String apiVersion) {
    List<Map<String, Object>> resources =
        catalog.types().stream()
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
                        "shortNames",
                        shortNamesOf(type),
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

  private List<String> shortNamesOf(ResourceType type) {
    return Catalog.isBuiltIn(type)
        ? BuiltIns.shortNamesOf(type)
        : catalog
            .definitionOf(type)
            .at("/names/shortNames")
            .valueStream()
            .map(name -> name.asString(""))
            .toList();
  }
}
