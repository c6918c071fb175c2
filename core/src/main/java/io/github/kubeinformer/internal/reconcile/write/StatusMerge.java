package io.github.kubeinformer.internal.reconcile.write;

import java.util.List;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** Combines states of a status. A missing node stands for a field that is not there. */
final class StatusMerge {

  /** The fields by which items of a list are usually known, such as conditions by their type. */
  private static final List<String> ITEM_KEYS = List.of("type", "name", "id", "key", "uid");

  private StatusMerge() {}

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
    Optional<String> key = keyOf(before, after);
    List<JsonNode> old = before.valueStream().toList();
    ArrayNode edited = JsonMapper.shared().createArrayNode();
    for (JsonNode item : after) {
      int at = edited.size();
      // An item without a key is known by its content, or else by its place.
      int was =
          key.map(name -> old.stream().map(one -> one.path(name)).toList().indexOf(item.path(name)))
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

  /** Returns a field in which the items of each list all differ. */
  private static Optional<String> keyOf(JsonNode... lists) {
    return ITEM_KEYS.stream()
        .filter(key -> Stream.of(lists).allMatch(list -> byKey(list, key).size() == list.size()))
        .findFirst();
  }

  private static ObjectNode byKey(JsonNode list, String key) {
    ObjectNode items = Json.object();
    list.valueStream()
        .filter(item -> item.has(key))
        .forEach(item -> items.set(item.path(key).toString(), item));
    return items;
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
