package io.github.kubeinformer.internal.testcluster;

import io.fabric8.kubernetes.api.Pluralize;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Namespace;
import io.fabric8.kubernetes.api.model.apiextensions.v1.CustomResourceDefinition;
import io.github.kubeinformer.internal.client.resource.BuiltIns;
import io.github.kubeinformer.internal.client.resource.ResourceName;
import io.github.kubeinformer.internal.client.resource.ResourceType;
import io.github.kubeinformer.internal.client.resource.WatchedResource;
import io.github.kubeinformer.internal.informer.Definition;
import io.github.kubeinformer.internal.support.ConfigurationException;
import io.github.kubeinformer.internal.support.Text;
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
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/** The resources that a test's cluster serves: built in, defined, or just needed. Thread-safe. */
public final class Catalog {
  public static final ResourceType CRDS = ResourceType.of(CustomResourceDefinition.class);
  public static final ResourceType NAMESPACES = ResourceType.of(Namespace.class);

  private static final Set<ResourceType> BUILT_IN = new LinkedHashSet<>(BuiltIns.types());

  // Guarded by this.
  private final Map<String, JsonNode> definitions = new LinkedHashMap<>();

  /** Those of the objects that a test has applied with no CRD. */
  private final Set<ResourceType> included = new LinkedHashSet<>();

  private final Set<ResourceType> permanent = new LinkedHashSet<>();

  /**
   * Informers that were declared by name, whose kind and scope only an object or a CRD can tell.
   */
  private final Set<ResourceType> guessed = new LinkedHashSet<>();

  private final Set<String> spelled = new HashSet<>();

  public static boolean isBuiltIn(ResourceType type) {
    return BUILT_IN.contains(type);
  }

  /** Notes a declared informer. A test need not install the CRD of one that is not optional. */
  public synchronized void expect(Definition informer) {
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
  synchronized ResourceType include(
      String apiVersion, String kind, Class<? extends HasMetadata> model) {
    Optional<ResourceType> known = typeOf(apiVersion, kind);
    if (known.isPresent()) {
      return known.get();
    }
    int slash = apiVersion.indexOf('/');
    ResourceType type =
        GenericKubernetesResource.class.isAssignableFrom(model)
            ? new ResourceType(
                apiVersion.substring(0, Math.max(0, slash)),
                apiVersion.substring(slash + 1),
                pluralOf(kind),
                kind,
                true)
            : ResourceType.of(model);
    // No CRD could add it: its group is one of Kubernetes' own, or its CRD lacks the version.
    if (!type.group().contains(".")
        || definitions.containsKey(type.toString())
        || BUILT_IN.stream().anyMatch(other -> other.group().equals(type.group()))) {
      throw new ConfigurationException(
          "The cluster serves no kind %s in %s."
              .formatted(Text.quoted(kind), Text.quoted(apiVersion)),
          "Check the spelling and the version.");
    }
    included.add(type);
    return type;
  }

  public synchronized Optional<ResourceType> typeOf(String apiVersion, String kind) {
    return all()
        .filter(type -> type.kind().equals(kind) && type.apiVersion().equals(apiVersion))
        .findFirst();
  }

  /** Follows a change of a CRD, which is null if it is gone. */
  public synchronized void define(String name, @Nullable JsonNode crd) {
    definitions.compute(name, (same, earlier) -> crd == null ? null : crd.path("spec"));
    included.removeIf(type -> type.toString().equals(name));
  }

  /** Returns the spec of a type's CRD, which is a missing node if it has none. */
  public synchronized JsonNode definitionOf(ResourceType type) {
    return definitions.getOrDefault(type.toString(), MissingNode.getInstance());
  }

  /** Returns whether anything was served that now is not. */
  synchronized boolean reset() {
    boolean any = !included.isEmpty();
    included.clear();
    return any;
  }

  public synchronized boolean serves(ResourceName name) {
    return all().anyMatch(name::matches);
  }

  public synchronized Optional<ResourceType> find(String apiVersion, String plural) {
    return all()
        .filter(type -> type.plural().equals(plural) && type.apiVersion().equals(apiVersion))
        .findFirst();
  }

  public synchronized List<ResourceType> types() {
    return all().toList();
  }

  /** Returns those that are served with no CRD. What is known hides what was only guessed. */
  public synchronized List<ResourceType> assumed() {
    List<ResourceType> known = Stream.concat(included.stream(), permanent.stream()).toList();
    return Stream.concat(
            known.stream(),
            guessed.stream()
                .filter(
                    type -> known.stream().noneMatch(it -> it.toString().equals(type.toString()))))
        .filter(type -> !isBuiltIn(type) && !definitions.containsKey(type.toString()))
        .distinct()
        .toList();
  }

  /** English has no one rule, so an informer's spelling goes before a guess. */
  private String pluralOf(String kind) {
    String singular = kind.toLowerCase(Locale.ROOT);
    List<String> likely = List.of(Pluralize.toPlural(singular), singular + "s", singular + "es");
    return spelled.stream().filter(likely::contains).findFirst().orElse(likely.get(0));
  }

  private Stream<ResourceType> all() {
    return Stream.of(
            BUILT_IN.stream(),
            definitions.values().stream().flatMap(spec -> types(spec).stream()),
            assumed().stream())
        .flatMap(types -> types);
  }

  public static List<ResourceType> types(JsonNode spec) {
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
