package io.github.kubeinformer.internal.reconcile.write;

import java.util.List;
import java.util.Optional;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Combines states of an object or of its status. A missing node stands for a field that is not
 * there.
 */
final class Merge {

  /**
   * The fields by which items of a list are usually known, such as conditions by their type. Lists
   * that controllers share, as in Gateway API, name each entry's controller.
   */
  private static final List<List<String>> ITEM_KEYS =
      List.of(
          List.of("controllerName", "parentRef"),
          List.of("controllerName", "ancestorRef"),
          List.of("controllerName"),
          List.of("type"),
          List.of("name"),
          List.of("id"),
          List.of("key"),
          List.of("uid"));

  private Merge() {}

  /**
   * Makes the user's changes in a stored value, which keeps the fields that the user's class lacks.
   *
   * @param before the stored value as that class has it
   */
  static JsonNode edit(JsonNode stored, JsonNode before, JsonNode after) {
    if (before.equals(after)) {
      return stored;
    } else if (stored.isObject() && before.isObject() && !after.isArray() && !after.isValueNode()) {
      ObjectNode edited = (ObjectNode) stored.deepCopy();
      namesOf(before, after)
          .forEach(
              name ->
                  put(edited, name, edit(stored.path(name), before.path(name), after.path(name))));
      return edited.isEmpty() ? after : edited;
    } else if (stored.isArray() && after.isArray() && stored.size() == before.size()) {
      return editItems(stored, before, after);
    }
    return after;
  }

  private static JsonNode editItems(JsonNode stored, JsonNode before, JsonNode after) {
    Optional<List<String>> key = keyOf(before, after);
    List<JsonNode> old = before.valueStream().toList();
    ArrayNode edited = JsonMapper.shared().createArrayNode();
    for (JsonNode item : after) {
      int at = edited.size();
      // An item without a key is known by its content, or else by its place.
      int was =
          key.map(
                  fields ->
                      old.stream()
                          .map(one -> valuesOf(one, fields))
                          .toList()
                          .indexOf(valuesOf(item, fields)))
              .orElseGet(
                  () ->
                      item.equals(before.path(at))
                              || (!old.contains(item) && old.size() == after.size())
                          ? at
                          : old.indexOf(item));
      edited.add(was < 0 ? item : edit(stored.path(was), before.path(was), item));
    }
    return edited;
  }

  /**
   * Puts {@code []} in place of each stored list that the edit lacks only because the user's class
   * leaves an empty list out. A schema may require the list.
   *
   * @param withEmptyValues gives the user's value with nothing but nulls left out
   */
  static void keepEmptiedLists(
      JsonNode stored, JsonNode edited, Supplier<JsonNode> withEmptyValues) {
    if (edited instanceof ObjectNode object) {
      stored.forEachEntry(
          (name, value) -> {
            Supplier<JsonNode> inner = () -> withEmptyValues.get().path(name);
            if (value.isArray() && !object.has(name) && inner.get().isArray()) {
              object.putArray(name);
            } else if (!value.equals(object.path(name))) {
              keepEmptiedLists(value, object.path(name), inner);
            }
          });
    } else if (edited.isArray() && stored.isArray()) {
      Optional<List<String>> key = keyOf(stored, edited);
      for (int i = 0; i < edited.size(); i++) {
        int at = i;
        JsonNode item = edited.path(at);
        JsonNode was =
            key.map(
                    fields ->
                        stored
                            .valueStream()
                            .filter(one -> valuesOf(one, fields).equals(valuesOf(item, fields)))
                            .findFirst()
                            .orElse(MissingNode.getInstance()))
                .orElse(stored.path(at));
        keepEmptiedLists(was, item, () -> withEmptyValues.get().path(at));
      }
    }
  }

  /**
   * Returns a value with both our changes and theirs, or nothing if both have changed one field.
   */
  static Optional<JsonNode> combine(JsonNode base, JsonNode ours, JsonNode theirs) {
    if (base.equals(ours) || ours.equals(theirs)) {
      return Optional.of(theirs);
    } else if (base.equals(theirs)) {
      return Optional.of(ours);
    } else if (ours.isObject() && theirs.isObject()) {
      ObjectNode both = Json.object();
      for (String name : namesOf(theirs, ours)) {
        Optional<JsonNode> field = combine(base.path(name), ours.path(name), theirs.path(name));
        if (field.isEmpty()) {
          return field;
        }
        put(both, name, field.get());
      }
      return Optional.of(both);
    } else if (ours.isArray() && theirs.isArray()) {
      return keyOf(base, ours, theirs)
          .flatMap(key -> combine(byKey(base, key), byKey(ours, key), byKey(theirs, key)))
          .map(items -> JsonMapper.shared().createArrayNode().addAll(items.values()));
    }
    return Optional.empty();
  }

  /** Returns the fields in which the items of each list all differ. */
  private static Optional<List<String>> keyOf(JsonNode... lists) {
    return ITEM_KEYS.stream()
        .filter(key -> Stream.of(lists).allMatch(list -> byKey(list, key).size() == list.size()))
        .findFirst();
  }

  private static ObjectNode byKey(JsonNode list, List<String> key) {
    ObjectNode items = Json.object();
    list.valueStream()
        .filter(item -> key.stream().allMatch(item::has))
        .forEach(
            item ->
                items.set(
                    key.stream()
                        .map(field -> Long.toString(Json.digest(item.path(field))))
                        .collect(Collectors.joining(" ")),
                    item));
    return items;
  }

  private static List<JsonNode> valuesOf(JsonNode item, List<String> fields) {
    return fields.stream().map(item::path).toList();
  }

  private static List<String> namesOf(JsonNode one, JsonNode other) {
    return Stream.concat(one.propertyNames().stream(), other.propertyNames().stream())
        .distinct()
        .toList();
  }

  private static void put(ObjectNode object, String name, JsonNode value) {
    if (value.isMissingNode()) {
      object.remove(name);
    } else {
      object.set(name, value);
    }
  }
}
