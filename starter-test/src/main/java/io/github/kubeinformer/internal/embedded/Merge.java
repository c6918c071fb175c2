package io.github.kubeinformer.internal.embedded;

import static io.github.kubeinformer.internal.support.Text.printable;

import io.github.kubeinformer.internal.support.Text;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Set;
import java.util.function.Function;
import java.util.stream.IntStream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/** The ways in which a patch goes into an object. None changes its arguments. */
enum Merge {
  /** RFC 7386. */
  JSON,
  STRATEGIC,
  APPLY;

  private static final String DIRECTIVE = "$patch";

  JsonNode of(JsonNode base, JsonNode patch, Shape shape) {
    if (patch.isObject()) {
      return objects(base, patch, shape);
    }
    List<String> keys =
        !patch.isArray() || this == JSON
            ? List.of()
            : this == APPLY ? shape.applyKeys() : shape.strategicKeys();
    return keys.isEmpty() ? patch.deepCopy() : lists(base, patch, shape, keys);
  }

  private JsonNode objects(JsonNode base, JsonNode patch, Shape shape) {
    boolean replaces =
        this == APPLY
            ? shape.isAtomicObject()
            : says(patch, "replace")
                || (this == STRATEGIC && shape.path().equals(".PodDisruptionBudget.spec.selector"));
    ObjectNode result =
        !replaces && base instanceof ObjectNode object
            ? object.deepCopy()
            : JsonMapper.shared().createObjectNode();
    JsonNode plain = this == STRATEGIC ? StrategicDirectives.expand(result, patch, shape) : patch;
    plain.forEachEntry(
        (name, value) -> {
          if (this == STRATEGIC && name.startsWith("$")) {
            if (!name.equals(DIRECTIVE) || !says(patch, "replace")) {
              throw Refusal.beyondUs("this use of " + Text.quoted(name) + " in a strategic patch");
            }
          } else if (value.isNull()) {
            result.remove(name);
          } else {
            result.set(name, of(result.path(name), value, shape.field(name)));
          }
        });
    return result;
  }

  /** The patch's items keep its order, and the others their places among them. */
  private JsonNode lists(JsonNode base, JsonNode patch, Shape shape, List<String> keys) {
    Function<JsonNode, String> id = item -> shape.identify(item, keys);
    List<String> had = base.valueStream().map(id).toList();
    List<String> named = patch.valueStream().map(id).toList();
    if (Set.copyOf(named).size() < named.size()
        || named.stream().anyMatch(item -> had.indexOf(item) != had.lastIndexOf(item))
        || patch.valueStream().anyMatch(item -> says(item, "replace") || named.contains("[]"))) {
      throw Refusal.beyondUs(
          "a merge of " + printable(shape.path()) + ", whose items have no distinct keys,");
    }
    Deque<Integer> others = new ArrayDeque<>();
    IntStream.range(0, had.size()).filter(i -> !named.contains(had.get(i))).forEach(others::add);
    ArrayNode result = JsonMapper.shared().createArrayNode();
    for (int i = 0; i < named.size(); i++) {
      if (says(patch.path(i), "delete")) {
        continue;
      }
      // An apply puts a new item as late as it can, and a strategic patch as early.
      int place =
          this == STRATEGIC
              ? had.indexOf(named.get(i))
              : named.stream()
                  .skip(i)
                  .filter(had::contains)
                  .findFirst()
                  .map(had::indexOf)
                  .orElse(had.size());
      while (!others.isEmpty() && others.element() < place) {
        result.add(base.path(others.remove()).deepCopy());
      }
      result.add(of(base.path(had.indexOf(named.get(i))), patch.path(i), shape));
    }
    others.forEach(i -> result.add(base.path(i).deepCopy()));
    return result;
  }

  private boolean says(JsonNode patch, String directive) {
    return this == STRATEGIC && patch.path(DIRECTIVE).asString("").equals(directive);
  }
}
