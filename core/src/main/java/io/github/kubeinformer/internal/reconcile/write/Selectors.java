package io.github.kubeinformer.internal.reconcile.write;

import io.github.kubeinformer.internal.client.resource.FieldSelector;
import io.github.kubeinformer.internal.client.resource.LabelSelector;
import io.github.kubeinformer.internal.client.resource.ResourceType;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.informer.Definition;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.springframework.util.ConcurrentLruCache;
import tools.jackson.core.JsonPointer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Works out from an object's JSON whether an informer would hold it. */
public final class Selectors {

  private record Computed(String path, String ifMissing) {}

  /** The selectable fields that the server does not take straight from the JSON. */
  private static final Map<String, Computed> COMPUTED =
      Map.of(
          "spec.unschedulable", new Computed("spec.unschedulable", "false"),
          "spec.hostNetwork", new Computed("spec.hostNetwork", "false"),
          "status.replicas", new Computed("status.replicas", "0"),
          "status.successful", new Computed("status.succeeded", "0"),
          "source", new Computed("source.component", ""));

  // Each write is held against the selectors of its informers several times.
  private static final ConcurrentLruCache<String, LabelSelector> LABEL_SELECTORS =
      new ConcurrentLruCache<>(256, LabelSelector::parse);
  private static final ConcurrentLruCache<String, FieldSelector> FIELD_SELECTORS =
      new ConcurrentLruCache<>(256, FieldSelector::parse);

  private Selectors() {}

  public static boolean keepsWhole(CachedInformer<?> informer, String apiVersion) {
    ResourceType type = informer.cache().type();
    return type != null && type.apiVersion().equals(apiVersion) && !keepsOnlyMetadata(informer);
  }

  public static boolean keepsOnlyMetadata(CachedInformer<?> informer) {
    return informer.definition().filter().content().isMetadataOnly();
  }

  /** Returns the keys of the labels that keep an object from being selected. */
  public static List<String> unmetLabels(CachedInformer<?> informer, JsonNode object) {
    String selector = informer.definition().filter().labelSelector();
    return selector.isEmpty()
        ? List.of()
        : LABEL_SELECTORS.get(selector).unmetBy(Json.labels(object));
  }

  /** A field that the object lacks may yet get a default, unless it is the server's own state. */
  public static boolean covers(CachedInformer<?> informer, JsonNode object, boolean fromServer) {
    Definition.Filter filter = informer.definition().filter();

    return informer.cache().covers(Json.key(object))
        && unmetLabels(informer, object).isEmpty()
        && FIELD_SELECTORS
            .get(filter.fieldSelector())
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
  public static void copySelectedFields(CachedInformer<?> informer, JsonNode from, ObjectNode to) {
    Definition.Filter filter = informer.definition().filter();
    for (String key : unmetLabels(informer, to)) {
      ObjectNode labels = to.withObject("/metadata/labels").without(key);
      from.at("/metadata/labels")
          .path(key)
          .asStringOpt()
          .ifPresent(value -> labels.put(key, value));
    }
    for (String field :
        covers(informer, to, true)
            ? List.<String>of()
            : FIELD_SELECTORS.get(filter.fieldSelector()).fields()) {
      JsonPointer path = JsonPointer.compile("/" + field.replace('.', '/'));
      if (!from.at(path).isMissingNode()) {
        to.withObject(path.head()).set(path.last().getMatchingProperty(), from.at(path));
      }
    }
  }
}
