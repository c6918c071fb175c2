package io.github.kubeinformer.internal.reconcile.write;

import java.util.Arrays;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.BiPredicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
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
          List.of("uid"),
          List.of("id"),
          List.of("name"),
          List.of("key"),
          List.of("type"));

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
      return edited.isEmpty() && after.isMissingNode() ? after : edited;
    } else if (stored.isArray() && after.isArray() && stored.size() == before.size()) {
      return editItems(stored, before, after);
    }
    return after;
  }

  private static JsonNode editItems(JsonNode stored, JsonNode before, JsonNode after) {
    // The edit may have changed what looks like a key, so each is tried in turn.
    List<BiPredicate<JsonNode, JsonNode>> sameKey =
        keysOf(before, after)
            .<BiPredicate<JsonNode, JsonNode>>map(
                key -> (one, other) -> valuesOf(one, key).equals(valuesOf(other, key)))
            .toList();
    BiPredicate<JsonNode, JsonNode> any = (one, other) -> true;
    // A set has the stored items in an order of its own.
    int[] inStored =
        partners(
            before,
            stored,
            List.of(sameKey.isEmpty() ? Merge::isPartOf : sameKey.get(0), Merge::isAlike, any));
    // An item without a key is known by its content, or else by its place.
    int[] inBefore =
        partners(
            after,
            before,
            sameKey.isEmpty()
                ? List.of(JsonNode::equals, before.size() == after.size() ? any : Merge::isAlike)
                : sameKey);
    ArrayNode edited = JsonMapper.shared().createArrayNode();
    for (int at = 0; at < after.size(); at++) {
      int was = inBefore[at];
      edited.add(
          was < 0
              ? after.get(at)
              : edit(stored.get(inStored[was]), before.get(was), after.get(at)));
    }
    return edited;
  }

  /**
   * Returns for each item its place among the others, or -1. No place is given twice.
   *
   * @param tests the surest first
   */
  private static int[] partners(
      JsonNode items, JsonNode others, List<BiPredicate<JsonNode, JsonNode>> tests) {
    int[] places = new int[items.size()];
    Arrays.fill(places, -1);
    Set<Integer> free =
        IntStream.range(0, others.size())
            .boxed()
            .collect(Collectors.toCollection(LinkedHashSet::new));
    for (BiPredicate<JsonNode, JsonNode> test : tests) {
      // Of several items that look the same, those that have not moved keep their places.
      for (int at = 0; items.size() == others.size() && at < places.length; at++) {
        if (places[at] < 0 && test.test(items.get(at), others.get(at)) && free.remove(at)) {
          places[at] = at;
        }
      }
      for (int at = 0; at < places.length; at++) {
        JsonNode item = items.get(at);
        if (places[at] < 0) {
          places[at] =
              free.stream()
                  .filter(place -> test.test(item, others.get(place)))
                  .findFirst()
                  .orElse(-1);
          free.remove(places[at]);
        }
      }
    }
    return places;
  }

  /** Tells whether a class could have read one value from the other, filling in what that lacks. */
  private static boolean isPartOf(JsonNode bound, JsonNode stored) {
    if (bound.isObject() && stored.isObject()) {
      return bound
          .propertyStream()
          .allMatch(
              field ->
                  stored.has(field.getKey())
                      ? isPartOf(field.getValue(), stored.get(field.getKey()))
                      : isBlank(field.getValue()));
    } else if (bound.isArray() && stored.isArray()) {
      return bound.size() == stored.size()
          && bound
              .valueStream()
              .allMatch(item -> stored.valueStream().anyMatch(one -> isPartOf(item, one)));
    }
    return bound.equals(stored);
  }

  private static boolean isBlank(JsonNode value) {
    return value.isContainer()
        ? value.isEmpty()
        : List.of("", "0", "0.0", "false").contains(value.asString(""));
  }

  /** Tells whether two items agree in at least half of their fields. */
  private static boolean isAlike(JsonNode one, JsonNode other) {
    List<String> names = namesOf(one, other);
    return !names.isEmpty()
        && 2 * names.stream().filter(name -> one.path(name).equals(other.path(name))).count()
            >= names.size();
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
    return keysOf(lists).findFirst();
  }

  private static Stream<List<String>> keysOf(JsonNode... lists) {
    return ITEM_KEYS.stream()
        .filter(key -> Stream.of(lists).allMatch(list -> byKey(list, key).size() == list.size()));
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
