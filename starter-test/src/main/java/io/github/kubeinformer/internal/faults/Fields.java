package io.github.kubeinformer.internal.faults;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.kubeinformer.internal.support.Text;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Arrays;
import java.util.Base64;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Spreads objects out into their fields, without what says only when, or in which order, they were
 * written.
 */
final class Fields {
  /** Stands in for each time. */
  static final String A_TIME = "<time>";

  /** The step of a path that all items with no label share. */
  static final String ANY_ITEM = "[]";

  /**
   * The fields that may label an item. Lists that controllers share name each entry's controller.
   */
  private static final List<List<String>> ITEM_LABELS =
      List.of(
          List.of("/name"),
          List.of("/type"),
          List.of(
              "/controllerName",
              "/parentRef/namespace",
              "/parentRef/name",
              "/parentRef/sectionName",
              "/ancestorRef/namespace",
              "/ancestorRef/name"));

  private static final Set<String> BOOKKEEPING =
      Set.of(
          "uid",
          "resourceVersion",
          "generation",
          "creationTimestamp",
          "managedFields",
          "name",
          "namespace");

  /** Two runs within one second agree on a time, so a time cannot be told by its differing. */
  private static final Pattern TIME =
      Pattern.compile(
          "(?<!\\d)(?:\\d{4}-\\d\\d-\\d\\d[Tt"
              + " _-]\\d\\d[:.-]?\\d\\d(?:[:.-]?\\d\\d)?|\\d\\d?:\\d\\d:\\d\\d|20\\d{6}[Tt_-]?\\d{4,9}|(?<epoch>\\d{10})(?:\\d{3}){0,3})(?:[.,]\\d+)?(?!\\d)(?:Z|[+-]\\d\\d:\\d\\d)?");

  /**
   * A number is taken for a time if it lies this near to the present. An expiry may lie well ahead.
   */
  private static final Duration NEAR = Duration.ofDays(400);

  private Fields() {}

  /**
   * Returns the sorted values at each path. The items of a list share a path, unless a label tells
   * them apart.
   */
  static Map<List<String>, List<String>> of(ObjectName name, List<JsonNode> objects) {
    Map<List<String>, List<String>> fields = new HashMap<>();
    for (JsonNode object : objects) {
      spread(
          name.isSecret() ? decoded(object) : object,
          List.of(),
          object.at("/metadata/generation"),
          fields);
    }
    fields.values().forEach(Collections::sort);
    return fields;
  }

  static String withoutTimes(String text) {
    long now = Instant.now().getEpochSecond();
    Matcher times = TIME.matcher(text);
    return times.replaceAll(
        time ->
            times.group("epoch") == null
                    || Math.abs(Long.parseLong(times.group("epoch")) - now) < NEAR.toSeconds()
                ? A_TIME
                : time.group());
  }

  static String show(List<String> path) {
    return Text.printable(String.join(".", path).replace(".[", "["));
  }

  /** Returns each of a Secret's values, both as it is stored and as it is meant. */
  static Stream<String> valuesOf(JsonNode secret) {
    return Stream.of(secret, decoded(secret))
        .flatMap(it -> it.path("data").valueStream())
        .map(value -> value.asString(""));
  }

  private static JsonNode decoded(JsonNode secret) {
    JsonNode copy = secret.deepCopy();
    if (copy.path("data") instanceof ObjectNode data) {
      secret.path("data").forEachEntry((key, value) -> data.put(key, decoded(value.asString(""))));
    }
    return copy;
  }

  private static String decoded(String base64) {
    try {
      byte[] bytes = Base64.getDecoder().decode(base64);
      String text = new String(bytes, UTF_8);
      return Arrays.equals(text.getBytes(UTF_8), bytes) ? text : base64;
    } catch (IllegalArgumentException onlyPossibleInMemory) {
      return base64;
    }
  }

  private static void spread(
      JsonNode node,
      List<String> path,
      JsonNode generation,
      Map<List<String>, List<String>> fields) {
    if (node.isObject()) {
      node.forEachEntry(
          (key, value) -> {
            boolean skipped =
                path.isEmpty()
                    ? key.equals("apiVersion") || key.equals("kind")
                    : path.equals(List.of("metadata")) && BOOKKEEPING.contains(key);
            if (!skipped) {
              spread(value, plus(path, withoutTimes(key)), generation, fields);
            }
          });
    } else if (node.isArray()) {
      for (JsonNode item : node) {
        spread(item, plus(path, "[" + withoutTimes(labelOf(item)) + "]"), generation, fields);
      }
    } else if (!node.isNull()) {
      fields.computeIfAbsent(path, none -> new ArrayList<>()).add(valueOf(node, path, generation));
    }
  }

  private static String labelOf(JsonNode item) {
    return ITEM_LABELS.stream()
        .map(
            pointers ->
                pointers.stream()
                    .map(item::at)
                    .filter(JsonNode::isString)
                    .map(JsonNode::asString)
                    .collect(Collectors.joining(" ")))
        .filter(label -> !label.isEmpty())
        .findFirst()
        .orElse("");
  }

  /** Tells whether a step of a path is an item of a list that its label tells from the others. */
  static boolean isLabelledItem(String step) {
    return step.startsWith("[") && !step.equals(ANY_ITEM);
  }

  /** A run may reach the same end in more generations, so only being up to date is compared. */
  private static String valueOf(JsonNode node, List<String> path, JsonNode generation) {
    if (path.get(path.size() - 1).equals("observedGeneration") && generation.isNumber()) {
      return node.asLong(0) == generation.asLong() ? "<the current one>" : "<an older one>";
    }
    return withoutTimes(
        node.isFloatingPointNumber() ? node.decimalValue().toPlainString() : node.asString(""));
  }

  private static List<String> plus(List<String> path, String step) {
    return Stream.concat(path.stream(), Stream.of(step)).toList();
  }
}
