package io.github.kubeinformer.internal.reconcile;

import static io.github.kubeinformer.internal.support.Text.printable;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.TerminalReconcileException;
import io.github.kubeinformer.internal.client.resource.FieldSelector;
import io.github.kubeinformer.internal.client.resource.LabelSelector;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.client.resource.ResourceName;
import io.github.kubeinformer.internal.client.resource.ResourceType;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.informer.Definition;
import io.github.kubeinformer.internal.support.Text;
import java.util.Comparator;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.function.Supplier;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Finds one cluster's informers that hold a kind, or would hold an object. Thread-safe. */
record Kinds(Supplier<List<CachedInformer<?>>> informers, String cluster, Runnable whenUncovered) {
  private record Computed(String path, String ifMissing) {}

  /** The selectable fields that the server does not take straight from the JSON. */
  private static final Map<String, Computed> COMPUTED =
      Map.of(
          "spec.unschedulable", new Computed("spec.unschedulable", "false"),
          "spec.hostNetwork", new Computed("spec.hostNetwork", "false"),
          "status.replicas", new Computed("status.replicas", "0"),
          "status.successful", new Computed("status.succeeded", "0"),
          "source", new Computed("source.component", ""));

  /** Returns those that keep whole objects at this very version first. */
  List<CachedInformer<?>> informersOf(String apiVersion, String kind) {
    String group = Json.groupOf(apiVersion);
    return informers.get().stream()
        .filter(informer -> holds(informer, group, kind))
        .sorted(Comparator.comparing(informer -> !keepsWhole(informer, apiVersion)))
        .toList();
  }

  List<CachedInformer<?>> informersOf(Class<? extends HasMetadata> type) {
    return type == GenericKubernetesResource.class
        ? informers.get().stream()
            .filter(informer -> informer.definition().resource().model() == type)
            .toList()
        : informersOf(
            Objects.toString(HasMetadata.getApiVersion(type), ""), HasMetadata.getKind(type));
  }

  static boolean keepsWhole(CachedInformer<?> informer, String apiVersion) {
    ResourceType type = informer.lifecycle().type();
    return type != null
        && type.apiVersion().equals(apiVersion)
        && !informer.definition().filter().content().isMetadataOnly();
  }

  /** A field that the object lacks may yet get a default, unless it is the server's own state. */
  static boolean covers(CachedInformer<?> informer, JsonNode object, boolean fromServer) {
    Definition.Filter filter = informer.definition().filter();

    return informer.stored().covers(Json.key(object))
        && LabelSelector.parse(filter.labelSelector()).matches(Json.labels(object))
        && FieldSelector.parse(filter.fieldSelector())
            .mayMatch(
                field -> {
                  Computed computed = COMPUTED.getOrDefault(field, new Computed(field, ""));
                  return Optional.of(object.at("/" + computed.path().replace('.', '/')))
                      .filter(value -> fromServer || !value.isMissingNode())
                      .map(
                          value ->
                              value.isMissingNode() ? computed.ifMissing() : value.asString(""));
                });
  }

  /** Gives an object the values that another has, wherever an informer's selectors reject it. */
  static void copySelectedFields(CachedInformer<?> informer, JsonNode from, ObjectNode to) {
    Definition.Filter filter = informer.definition().filter();
    for (String key : LabelSelector.parse(filter.labelSelector()).unmetBy(Json.labels(to))) {
      ObjectNode labels = to.withObject("/metadata/labels").without(key);
      from.at("/metadata/labels")
          .path(key)
          .asStringOpt()
          .ifPresent(value -> labels.put(key, value));
    }
    for (String field :
        covers(informer, to, true)
            ? List.<String>of()
            : FieldSelector.parse(filter.fieldSelector()).fields()) {
      JsonPointer path = JsonPointer.compile("/" + field.replace('.', '/'));
      if (!from.at(path).isMissingNode()) {
        to.withObject(path.head()).set(path.last().getMatchingProperty(), from.at(path));
      }
    }
  }

  /** Returns a child's resource, at the version that the child has. */
  ResourceType typeOf(List<CachedInformer<?>> ofKind, JsonNode child) {
    String apiVersion = child.path("apiVersion").asString("");
    String kind = child.path("kind").asString("");
    String what = printable(kind) + " " + Text.quoted(Json.key(child));
    for (CachedInformer<?> informer : ofKind) {
      ResourceType type = informer.stored().type();
      if (type != null) {
        String version = apiVersion.substring(apiVersion.indexOf('/') + 1);
        return new ResourceType(type.group(), version, type.plural(), kind, type.namespaced());
      }
    }
    throw ofKind.isEmpty()
        ? uncovered(what, apiVersion, kind, false)
        : new TerminalReconcileException(
            "Cannot apply "
                + what
                + ObjectId.in(cluster)
                + " until the server serves its resource.");
  }

  /** Says that the informers of an object's kind do not cover it. */
  TerminalReconcileException uncovered(Address object) {
    ResourceType type = object.type();
    return uncovered(
        printable(type.kind()) + " " + Text.quoted(object.key()),
        type.apiVersion(),
        type.kind(),
        true);
  }

  /** Says that no informer covers something, and which one would. */
  TerminalReconcileException uncovered(
      String what, String apiVersion, String kind, boolean someExist) {
    whenUncovered.run();
    String group = Json.groupOf(apiVersion);
    ResourceName name = new ResourceName(kind.toLowerCase(Locale.ROOT), "", group);
    return new TerminalReconcileException(
        """
        No informer covers %s, so a change to it would go unseen. %s

        informers:
          watch:
            %s:
              resource: %s
              all-namespaces: true%s
        """
            .formatted(
                what + ObjectId.in(cluster),
                someExist
                    ? "Fit it to an informer's namespaces, names and selectors, or add:"
                    : "Add:",
                printable((someExist ? "all-" : "") + name.likelyPlural()),
                printable(new ResourceName(kind, "", group)),
                cluster.equals(ObjectId.LOCAL) ? "" : "\n      all-clusters: true"));
  }

  /** Until discovery has found a resource, its name may be the kind's plural. */
  private static boolean holds(CachedInformer<?> informer, String group, String kind) {
    ResourceType type = informer.lifecycle().type();
    if (type != null && !type.kind().isEmpty()) {
      return type.group().equals(group) && type.kind().equals(kind);
    }
    ResourceName name = informer.definition().resource().name();
    return name.group().equals(group)
        && name.likelyPlural()
            .equals(new ResourceName(kind.toLowerCase(Locale.ROOT), "", group).likelyPlural());
  }
}
