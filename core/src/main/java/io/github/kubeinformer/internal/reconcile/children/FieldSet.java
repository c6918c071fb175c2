package io.github.kubeinformer.internal.reconcile.children;

import static java.util.Objects.requireNonNull;

import io.github.kubeinformer.internal.reconcile.write.Json;
import java.util.HashMap;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.function.Predicate;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The fields of a value that our last apply owns, as the server writes them in {@code fieldsV1}. It
 * stands in for the schema: it says which lists have keys, and which values are replaced whole.
 */
record FieldSet(JsonNode members) {

  /**
   * Tells whether an apply would certainly change nothing: we own just the fields that it names,
   * and each has its value. A value that the server rewrites, such as a quantity, gives false.
   */
  static boolean isApplied(Desired desired, JsonNode entry, JsonNode child) {
    if (!entry.path("apiVersion").equals(desired.json().path("apiVersion"))) {
      return false;
    }
    // Nobody owns what names the object.
    ObjectNode wanted =
        Json.withMetadata(desired.json(), metadata -> metadata.remove(List.of("name", "namespace")))
            .without(List.of("apiVersion", "kind"));
    return new FieldSet(entry.path("fieldsV1")).holds(wanted, child);
  }

  boolean holds(JsonNode wanted, JsonNode actual) {
    int size = members.size() - (members.has(".") ? 1 : 0);
    if (size == 0) {
      return same(wanted, actual);
    } else if (size != wanted.size()) {
      return false;
    } else if (wanted.isArray()) {
      return holdsItems(wanted, actual);
    }
    for (Map.Entry<String, JsonNode> field : wanted.properties()) {
      JsonNode owned = members.get("f:" + field.getKey());
      if (owned == null
          || !new FieldSet(owned).holds(field.getValue(), actual.path(field.getKey()))) {
        return false;
      }
    }
    return true;
  }

  /** Others' items may lie between ours, which must be in order. */
  private boolean holdsItems(JsonNode wanted, JsonNode actual) {
    Map<String, JsonNode> unused = new HashMap<>();
    for (String name : members.propertyNames()) {
      if (name.startsWith("k:") || name.startsWith("v:")) {
        unused.put(name, JsonMapper.shared().readTree(name.substring(2)));
      }
    }
    Iterator<JsonNode> rest = actual.iterator();
    for (JsonNode item : wanted) {
      List<String> names =
          unused.keySet().stream()
              .filter(name -> names(requireNonNull(unused.get(name)), item))
              .filter(name -> !isAnothersKey(requireNonNull(unused.get(name)), item, wanted))
              .toList();
      if (names.size() != 1) {
        return false;
      }
      JsonNode key = requireNonNull(unused.remove(names.get(0)));
      JsonNode found = MissingNode.getInstance();
      while (found.isMissingNode() && rest.hasNext()) {
        JsonNode next = rest.next();
        found = names(key, next) ? next : found;
      }
      if (!member(names.get(0)).holds(item, found)) {
        return false;
      }
    }
    return true;
  }

  /** An item may leave a part of its key to a default, as a port does its protocol. */
  private static boolean names(JsonNode key, JsonNode item) {
    return key.isObject()
        ? key.propertyNames().stream()
            .allMatch(part -> !item.has(part) || same(key.path(part), item.path(part)))
        : same(key, item);
  }

  /**
   * A key that some item spells out in full is not that of an item which leaves a part to a
   * default.
   */
  private static boolean isAnothersKey(JsonNode key, JsonNode item, JsonNode items) {
    Predicate<JsonNode> spellsItOut =
        one -> names(key, one) && key.propertyNames().stream().allMatch(one::has);
    return !spellsItOut.test(item) && items.valueStream().anyMatch(spellsItOut);
  }

  private FieldSet member(String name) {
    return new FieldSet(members.path(name));
  }

  /**
   * A number's Java type depends on whether it was bound or parsed, and the server writes 1.0 as 1.
   */
  private static boolean same(JsonNode one, JsonNode other) {
    return one.equals(
        (a, b) ->
            a.equals(b)
                    || (a.isNumber()
                        && b.isNumber()
                        && a.decimalValue().compareTo(b.decimalValue()) == 0)
                ? 0
                : 1,
        other);
  }
}
