package io.github.kubeinformer.internal.store;

import io.github.kubeinformer.internal.binding.Mappers;
import io.github.kubeinformer.internal.support.ConfigurationException;
import io.github.kubeinformer.internal.support.Text;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.function.Consumer;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.core.JacksonException;
import tools.jackson.core.JsonParser;
import tools.jackson.core.JsonToken;

/**
 * A path such as {@code spec.nodeName}, read from an object's JSON without binding it. Arrays on
 * the way are searched element by element.
 */
public record FieldPath(List<String> steps) {

  static final FieldPath OWNER_UIDS = new FieldPath(List.of("metadata", "ownerReferences", "uid"));

  public static final FieldPath FINALIZERS = new FieldPath(List.of("metadata", "finalizers"));

  private static final Pattern STEP =
      Pattern.compile(
          "\\G(?:(?:^|\\.)((?:[\\w/-]|\\\\\\.)++)|\\.?\\['([^']+)']|\\.?\\[\"([^\"]+)\"]|\\[\\*?])");

  /** Takes the plain form, and kubectl's JSONPath as far as it names fields. */
  public static FieldPath parse(String text) {
    String path = text.strip().replaceFirst("^\\{(.*)}$", "$1").replaceFirst("^\\$(?=\\.)", "");
    List<String> steps = new ArrayList<>();
    int end = 0;
    for (Matcher step = STEP.matcher(path); step.find(); end = step.end()) {
      if (step.group(1) != null) {
        steps.add(step.group(1).replace("\\.", "."));
      } else if (step.group(2) != null || step.group(3) != null) {
        steps.add(Objects.requireNonNullElse(step.group(2), step.group(3)));
      }
    }
    if (steps.isEmpty() || end < path.length()) {
      throw new ConfigurationException(
          Text.quoted(text) + " is not a field path.",
          "Write field names with dots between, such as spec.nodeName or spec.containers.image. For"
              + " anything more, use an @InformerIndex method.");
    }
    // Labels and annotations are flat, so any further dots belong to the key.
    if (steps.size() > 3
        && steps.get(0).equals("metadata")
        && List.of("labels", "annotations").contains(steps.get(1))) {
      return new FieldPath(
          List.of(steps.get(0), steps.get(1), String.join(".", steps.subList(2, steps.size()))));
    }
    return new FieldPath(List.copyOf(steps));
  }

  /** Returns the text of each string, number and boolean at this path. */
  public List<String> values(StoredObject object) {
    List<String> values = new ArrayList<>(1);
    visit(
        object,
        steps,
        parser -> {
          if (parser.currentToken().isScalarValue()
              && parser.currentToken() != JsonToken.VALUE_NULL) {
            values.add(parser.getString());
          }
        });
    return values;
  }

  public static Map<String, String> labels(StoredObject object) {
    return texts(object, "labels");
  }

  public static Map<String, String> annotations(StoredObject object) {
    return texts(object, "annotations");
  }

  private static Map<String, String> texts(StoredObject object, String ofMetadata) {
    Map<String, String> texts = new HashMap<>();
    visit(
        object,
        List.of("metadata", ofMetadata),
        parser -> {
          if (parser.currentToken() == JsonToken.START_OBJECT) {
            for (String name = parser.nextName(); name != null; name = parser.nextName()) {
              parser.nextToken();
              texts.put(name, parser.getValueAsString(""));
              parser.skipChildren();
            }
          }
        });
    return texts;
  }

  private static void visit(StoredObject object, List<String> steps, Consumer<JsonParser> found) {
    try (JsonParser parser = Mappers.TREES.createParser(object.json())) {
      if (parser.nextToken() == JsonToken.START_OBJECT) {
        // Nothing after the first step's field matters, and metadata usually comes early.
        for (String name = parser.nextName(); name != null; name = parser.nextName()) {
          parser.nextToken();
          if (name.equals(steps.get(0))) {
            descend(parser, steps, 1, found);
            return;
          }
          parser.skipChildren();
        }
      }
    } catch (JacksonException unreadable) {
      // It has no values, and is reported as a misfit when it is read.
      return;
    }
  }

  private static void descend(
      JsonParser parser, List<String> steps, int step, Consumer<JsonParser> found) {
    if (parser.currentToken() == JsonToken.START_ARRAY) {
      while (parser.nextToken() != JsonToken.END_ARRAY) {
        descend(parser, steps, step, found);
      }
    } else if (step == steps.size()) {
      found.accept(parser);
    } else if (parser.currentToken() == JsonToken.START_OBJECT) {
      for (String name = parser.nextName(); name != null; name = parser.nextName()) {
        parser.nextToken();
        if (name.equals(steps.get(step))) {
          descend(parser, steps, step + 1, found);
        }
        parser.skipChildren();
      }
    }
    parser.skipChildren();
  }
}
