package io.github.kubeinformer.internal.embedded;

import static io.github.kubeinformer.internal.support.Text.printable;

import io.github.kubeinformer.internal.support.Text;
import io.github.kubeinformer.internal.testcluster.Entry;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Who owns which fields of one object, as the real server keeps it in {@code managedFields}. A
 * field is its path, in which an item of a keyed list is one step. Immutable.
 */
record FieldOwners(Map<Writer, Set<List<String>>> fields) {
  static final FieldOwners NONE = new FieldOwners(Map.of());

  /** Stands for an item of a list or an empty object, which is owned apart from its fields. */
  private static final JsonNode PRESENT = JsonMapper.shared().createObjectNode();

  private static final List<String> OWNED_METADATA =
      List.of("labels", "annotations", "finalizers", "ownerReferences");

  /** One name is two writers if it both applies and updates. */
  record Writer(String name, boolean applies, String subresource) {}

  /** An object with its owners. */
  record Owned(ObjectNode object, FieldOwners owners) {}

  /** An update takes the fields that it changes. */
  FieldOwners afterUpdate(Writer writer, ObjectNode before, ObjectNode after, Shape shape) {
    Map<List<String>, JsonNode> now = fieldsOf(after, shape);
    Set<List<String>> changed = changed(fieldsOf(before, shape), now);
    Set<List<String>> own = new HashSet<>(fields.getOrDefault(writer, Set.of()));
    own.removeAll(changed);
    changed.stream().filter(now::containsKey).forEach(own::add);
    return with(writer, own, changed);
  }

  /** An apply owns what it names. What it named before, and nobody owns now, is removed. */
  Owned apply(Writer writer, Entry live, ObjectNode wanted, boolean force, Shape shape) {
    Set<List<String>> own = fieldsOf(wanted, shape).keySet();
    Set<List<String>> dropped = new HashSet<>(fields.getOrDefault(writer, Set.of()));
    dropped.removeAll(own);
    others(writer).forEach(other -> dropped.removeAll(other.getValue()));
    ObjectNode result = (ObjectNode) Merge.APPLY.of(live.json(), wanted, shape);
    prune(result, shape, List.of(), dropped);

    Map<List<String>, JsonNode> now = fieldsOf(result, shape);
    Set<List<String>> changed = changed(fieldsOf(live.json(), shape), now);
    List<String> conflicts =
        others(writer)
            .flatMap(
                other ->
                    other.getValue().stream()
                        .filter(changed::contains)
                        .filter(it -> !now.getOrDefault(it, PRESENT).equals(PRESENT))
                        .map(it -> Text.quoted(other.getKey().name()) + " owns " + it))
            .toList();
    if (!force && !conflicts.isEmpty()) {
      throw Refusal.conflict(live, "the apply has a conflict, as " + printable(conflicts.get(0)));
    }
    return new Owned(result, with(writer, own, changed));
  }

  private Stream<Map.Entry<Writer, Set<List<String>>>> others(Writer writer) {
    return fields.entrySet().stream().filter(other -> !other.getKey().equals(writer));
  }

  private FieldOwners with(Writer writer, Set<List<String>> own, Set<List<String>> taken) {
    Map<Writer, Set<List<String>>> next = new HashMap<>();
    others(writer).forEach(other -> next.put(other.getKey(), new HashSet<>(other.getValue())));
    next.values().forEach(owned -> owned.removeAll(taken));
    next.put(writer, new HashSet<>(own));

    next.values().removeIf(Set::isEmpty);
    return new FieldOwners(next);
  }

  /** Leaves out an empty object that is missing now, since it may only have been filled. */
  private static Set<List<String>> changed(
      Map<List<String>, JsonNode> before, Map<List<String>, JsonNode> after) {
    return Stream.concat(
            after.keySet().stream(),
            before.keySet().stream().filter(field -> !PRESENT.equals(before.get(field))))
        .filter(field -> !Objects.equals(before.get(field), after.get(field)))
        .collect(Collectors.toSet());
  }

  private static Map<List<String>, JsonNode> fieldsOf(ObjectNode object, Shape shape) {
    ObjectNode owned = object.deepCopy().without(List.of("apiVersion", "kind"));
    owned.withObjectProperty("metadata").retain(OWNED_METADATA);
    Map<List<String>, JsonNode> fields = new HashMap<>();
    collect(owned, shape, List.of(), fields);
    fields.remove(List.of("metadata"));
    return fields;
  }

  private static void collect(
      JsonNode node, Shape shape, List<String> path, Map<List<String>, JsonNode> fields) {
    List<String> keys = node.isArray() ? shape.applyKeys() : List.of();
    if (node.isObject() && node.isEmpty()) {
      fields.put(path, PRESENT);
    } else if (node.isObject() && !shape.isAtomicObject()) {
      node.forEachEntry((name, value) -> collect(value, shape.field(name), to(path, name), fields));
    } else if (!keys.isEmpty()) {
      for (JsonNode item : node) {
        List<String> place = to(path, shape.identify(item, keys));
        fields.put(place, PRESENT);
        collect(item, shape, place, fields);
      }
    } else if (!node.isNull()) {
      fields.put(path, node);
    }
  }

  /** Returns whether that has left the node empty, in which case it goes too. */
  private static boolean prune(
      JsonNode node, Shape shape, List<String> path, Set<List<String>> dropped) {
    boolean wasEmpty = node.isEmpty();
    if (node instanceof ObjectNode object) {
      for (String name : List.copyOf(object.propertyNames())) {
        JsonNode value = object.path(name);
        Shape inner = shape.field(name);
        boolean emptied = prune(value, inner, to(path, name), dropped);
        boolean hasOwnedParts = value.isObject() && !value.isEmpty() && !inner.isAtomicObject();
        if (emptied || (dropped.contains(to(path, name)) && !hasOwnedParts)) {
          object.remove(name);
        }
      }
    } else if (node instanceof ArrayNode list && !shape.applyKeys().isEmpty()) {
      List<String> keys = shape.applyKeys();
      list.removeIf(
          item -> {
            List<String> place = to(path, shape.identify(item, keys));
            return dropped.contains(place) || prune(item, shape, place, dropped);
          });
    }
    return !wasEmpty && node.isEmpty();
  }

  private static List<String> to(List<String> path, String step) {
    return Stream.concat(path.stream(), Stream.of(step)).toList();
  }
}
