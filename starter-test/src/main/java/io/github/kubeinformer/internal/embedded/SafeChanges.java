package io.github.kubeinformer.internal.embedded;

import io.github.kubeinformer.internal.client.resource.LabelSelector;
import io.github.kubeinformer.internal.support.Text;
import io.github.kubeinformer.internal.testcluster.Entry;
import java.util.Optional;
import java.util.Set;
import java.util.function.Predicate;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * The changes that are known to leave a valid object valid.
 *
 * <p>The real server answers a dry-run create with 409 only if the object is valid, and {@code
 * RECREATE} deletes the child on that answer. This server has no validation, so it gives that
 * answer only if the object differs from the stored one by such changes.
 */
record SafeChanges(Entry stored, JsonNode wanted) {
  /** So many characters fit the real server's limit for annotations, which is its lowest. */
  private static final int LONGEST_MAP = 64 * 1024;

  private static final String CONTAINER = "spec\\..*\\.(initC|c)ontainers\\.\\d+\\.";
  private static final String BASE64 =
      "([A-Za-z0-9+/]{4})*+([A-Za-z0-9+/]{2}==|[A-Za-z0-9+/]{3}=)?";

  /** Refuses an object that the real server might find invalid. */
  void check() {
    firstDoubt("", stored.json(), wanted)
        .ifPresent(
            field -> {
              throw Refusal.beyondUs(
                  "the validation of %s in a dry run for %s"
                      .formatted(Text.printable(field), stored));
            });
  }

  private Optional<String> firstDoubt(String field, JsonNode before, JsonNode after) {
    if (before.equals(after) || isSafe(field, after)) {
      return Optional.empty();
    }
    String prefix = field.isEmpty() ? "" : field + ".";
    if ((before.isObject() && after.isObject()) || field.endsWith("metadata")) {
      return Stream.concat(before.propertyNames().stream(), after.propertyNames().stream())
          .flatMap(name -> firstDoubt(prefix + name, before.path(name), after.path(name)).stream())
          .findFirst();
    } else if (before.isArray() && after.isArray() && before.size() == after.size()) {
      return IntStream.range(0, after.size())
          .boxed()
          .flatMap(i -> firstDoubt(prefix + i, before.path(i), after.path(i)).stream())
          .findFirst();
    }
    return Optional.of(field);
  }

  private boolean isSafe(String field, JsonNode value) {
    if (field.matches("status|metadata\\.(uid|creationTimestamp|generation)")
        || (field.matches("metadata\\.\\w+") && value.isMissingNode())) {
      return true;
    } else if (field.matches("(spec\\.template\\.)?metadata\\.annotations")) {
      return hasEntries(value, LabelSelector::isKey, text -> true);
    } else if (field.matches(
        "(spec\\.template\\.)?metadata\\.labels|spec\\.selector\\.matchLabels")) {
      return hasEntries(value, LabelSelector::isKey, LabelSelector::isValue) && selectsItsPods();
    } else if (field.matches(CONTAINER + "image|roleRef\\.name")) {
      return value.asString("").matches(field.endsWith("image") ? "\\S+" : "\\w[\\w.:-]*");
    } else if (field.matches(CONTAINER + "(command|args)")) {
      return true;
    } else if (field.matches(CONTAINER + "env")) {
      return value.valueStream().allMatch(SafeChanges::isLiteralVariable);
    } else if (field.matches(CONTAINER + "env\\.\\d+")) {
      return isLiteralVariable(value);
    }
    return field.equals("data") && isSafeData(value);
  }

  private boolean isSafeData(JsonNode data) {
    boolean isSecret = stored.type().isSecret();
    boolean isFreeForm =
        isSecret
            ? wanted.path("type").asString("Opaque").equals("Opaque")
            : stored.type().toString().equals("configmaps") && !wanted.has("binaryData");
    return isFreeForm
        && hasEntries(
            data,
            key -> key.matches("\\.?[\\w-][\\w.-]{0,251}"),
            text -> !isSecret || text.matches(BASE64));
  }

  private boolean selectsItsPods() {
    JsonNode selector = wanted.at("/spec/selector");
    JsonNode labels = wanted.at("/spec/template/metadata/labels");
    return !wanted.at("/spec").has("template")
        || selector.isMissingNode()
        || (selector.size() == 1
            && !selector.path("matchLabels").isEmpty()
            && labels.properties().containsAll(selector.path("matchLabels").properties()));
  }

  private static boolean isLiteralVariable(JsonNode variable) {
    return Set.of("name", "value").containsAll(variable.propertyNames())
        && variable.path("name").asString("").matches("[A-Za-z_]\\w*");
  }

  private static boolean hasEntries(JsonNode map, Predicate<String> key, Predicate<String> value) {
    return map.toString().length() < LONGEST_MAP
        && map.properties().stream()
            .allMatch(
                entry ->
                    key.test(entry.getKey())
                        && entry.getValue().isString()
                        && value.test(entry.getValue().asString()));
  }
}
