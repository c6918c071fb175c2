package io.github.kubeinformer.internal.embedded;

import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The directives that {@code kubectl apply} and {@code kubectl edit} put into a patch. */
final class StrategicDirectives {
  private static final String RETAIN = "$retainKeys";
  private static final String DELETE = "$deleteFromPrimitiveList/";
  private static final String ORDER = "$setElementOrder/";

  private StrategicDirectives() {}

  /**
   * Removes from one object what the patch's directives remove. Returns the rest of the patch, in
   * which each list whose order is given names all of its items in that order.
   */
  static JsonNode expand(ObjectNode target, JsonNode patch, Shape shape) {
    ObjectNode plain = (ObjectNode) patch.deepCopy();
    for (String name : patch.propertyNames()) {
      JsonNode values = patch.path(name);
      if (name.equals(RETAIN)) {
        target.retain(values.valueStream().map(JsonNode::asString).toList());
      } else if (name.startsWith(DELETE)) {
        if (target.path(name.substring(DELETE.length())) instanceof ArrayNode list) {
          list.removeIf(item -> values.valueStream().anyMatch(item::equals));
        }
      } else if (name.startsWith(ORDER)) {
        String field = name.substring(ORDER.length());
        Shape list = shape.field(field);
        if (list.strategicKeys().isEmpty()) {
          continue;
        }
        plain.putArray(field).addAll(ordered(values, target.path(field), patch.path(field), list));
      } else {
        continue;
      }
      plain.remove(name);
    }
    return plain;
  }

  private static List<JsonNode> ordered(
      JsonNode order, JsonNode stored, JsonNode patched, Shape shape) {
    List<String> keys = shape.strategicKeys();
    List<String> existing =
        Stream.concat(stored.valueStream(), patched.valueStream())
            .map(item -> shape.identify(item, keys))
            .toList();
    // An entry of the order has only the item's key, so merging it changes nothing.
    Map<String, JsonNode> items = new LinkedHashMap<>();
    order.forEach(item -> items.put(shape.identify(item, keys), item));
    items.keySet().retainAll(existing);
    patched.forEach(item -> items.put(shape.identify(item, keys), item));
    return List.copyOf(items.values());
  }
}
