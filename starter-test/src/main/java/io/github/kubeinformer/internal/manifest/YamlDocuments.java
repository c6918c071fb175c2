package io.github.kubeinformer.internal.manifest;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.kubeinformer.internal.manifest.Document.Malformed;
import java.math.BigInteger;
import java.util.ArrayList;
import java.util.Base64;
import java.util.List;
import java.util.Objects;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.springframework.util.Assert;
import org.yaml.snakeyaml.LoaderOptions;
import org.yaml.snakeyaml.composer.Composer;
import org.yaml.snakeyaml.error.Mark;
import org.yaml.snakeyaml.error.MarkedYAMLException;
import org.yaml.snakeyaml.error.YAMLException;
import org.yaml.snakeyaml.nodes.MappingNode;
import org.yaml.snakeyaml.nodes.Node;
import org.yaml.snakeyaml.nodes.NodeTuple;
import org.yaml.snakeyaml.nodes.ScalarNode;
import org.yaml.snakeyaml.nodes.SequenceNode;
import org.yaml.snakeyaml.nodes.Tag;
import org.yaml.snakeyaml.parser.ParserImpl;
import org.yaml.snakeyaml.reader.StreamReader;
import org.yaml.snakeyaml.resolver.Resolver;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.JsonNodeFactory;
import tools.jackson.databind.node.ObjectNode;

/**
 * Reads YAML 1.1 in the dialect of kubectl's library, which has no dates and no base 60. It uses
 * SnakeYAML, because the YAML 1.2 parser that reads kubeconfigs refuses some of that dialect, such
 * as an alias used as a key.
 */
final class YamlDocuments {
  private static final JsonNodeFactory JSON = JsonNodeFactory.instance;
  private static final String TRUE = "y|Y|yes|Yes|YES|true|True|TRUE|on|On|ON";
  private static final String FALSE = "n|N|no|No|NO|false|False|FALSE|off|Off|OFF";
  private static final Pattern INTEGER =
      Pattern.compile("([-+]?)(?:0[xX]([0-9a-fA-F]+)|0[bB]([01]+)|0[oO]?([0-7]+)|(\\d+))");
  private static final List<Integer> RADIXES = List.of(16, 2, 8, 10);

  /** Aliases can make a small text huge. No object that a server takes has so many values. */
  private static final int MOST_VALUES = 2_000_000;

  private static final int DEEPEST = 500;

  private static final class Dialect extends Resolver {
    @Override
    protected void addImplicitResolvers() {
      addImplicitResolver(Tag.BOOL, Pattern.compile(TRUE + "|" + FALSE), "yYnNtTfFoO");
      addImplicitResolver(
          Tag.FLOAT,
          Pattern.compile(
              "[-+]?(0[xX][\\da-fA-F_]+|0[bB][01_]+|0[oO][0-7_]+|\\.(inf|Inf|INF|nan|NaN|NAN)"
                  + "|(\\.\\d[\\d_]*|\\d[\\d_]*(\\.[\\d_]*)?)([eE][-+]?\\d+)?)"),
          "-+0123456789.");
      addImplicitResolver(Tag.MERGE, MERGE, "<");
      addImplicitResolver(Tag.NULL, NULL, "~nN\0");
      addImplicitResolver(Tag.NULL, EMPTY, null);
    }
  }

  private int values;

  private YamlDocuments() {}

  /**
   * kubectl takes a tab after a value or a colon for a space. SnakeYAML has no such option, so each
   * tab that it refuses is replaced.
   */
  static List<Document> read(String text) {
    StringBuilder mended = new StringBuilder(text);
    while (true) {
      try {
        return compose(mended.toString());
      } catch (MarkedYAMLException malformed) {
        Mark mark = malformed.getProblemMark();
        int at = mended.offsetByCodePoints(0, mark.getIndex());
        if (at == mended.length()
            || mended.charAt(at) != '\t'
            || mended.substring(mended.lastIndexOf("\n", at) + 1, at).isBlank()) {
          Mark start = Objects.requireNonNullElse(malformed.getContextMark(), mark);
          String within =
              start.getLine() == mark.getLine()
                  ? ""
                  : ", in what begins on line " + (start.getLine() + 1);
          throw new Malformed(mark.getLine() + 1, "This is not valid YAML or JSON" + within + ".");
        }
        mended.setCharAt(at, ' ');
      }
    }
  }

  private static List<Document> compose(String text) {
    LoaderOptions options = new LoaderOptions();
    options.setMaxAliasesForCollections(Integer.MAX_VALUE);
    options.setCodePointLimit(Integer.MAX_VALUE);
    options.setNestingDepthLimit(DEEPEST);
    options.setTagInspector(tag -> true);
    StreamReader reader = new StreamReader(text);
    Composer composer = new Composer(new ParserImpl(reader, options), new Dialect(), options);
    List<Document> documents = new ArrayList<>();
    try {
      while (composer.checkNode()) {
        Node node = composer.getNode();
        documents.add(new Document(line(node), new YamlDocuments().json(node, 0)));
      }
    } catch (MarkedYAMLException malformed) {
      throw malformed;
    } catch (YAMLException unreadable) {
      List<String> lines = text.lines().toList();
      throw IntStream.range(0, lines.size())
          .filter(i -> !StreamReader.isPrintable(lines.get(i)))
          .mapToObj(i -> new Malformed(i + 1, "YAML allows no control character."))
          .findFirst()
          .orElseGet(() -> new Malformed(reader.getLine() + 1, "This is nested too deeply."));
    }
    return documents;
  }

  private JsonNode json(Node node, int depth) {
    if (++values > MOST_VALUES || depth > DEEPEST) {
      throw new Malformed(line(node), "Aliases make this endless, or too large.");
    } else if (node instanceof SequenceNode sequence) {
      return JSON.arrayNode()
          .addAll(sequence.getValue().stream().map(item -> json(item, depth + 1)).toList());
    } else if (node instanceof MappingNode mapping) {
      ObjectNode object = JSON.objectNode();
      mapping.getValue().forEach(entry -> add(object, entry, depth + 1));
      return object;
    }
    try {
      return scalar(node.getTag(), ((ScalarNode) node).getValue());
    } catch (IllegalArgumentException unfit) {
      throw new Malformed(line(node), "JSON has no such value. If it is text, quote it.");
    }
  }

  /** As in kubectl, and unlike in the standard, a merge overrides the keys above it. */
  private void add(ObjectNode object, NodeTuple entry, int depth) {
    JsonNode key = json(entry.getKeyNode(), depth);
    JsonNode value = json(entry.getValueNode(), depth);
    if (entry.getKeyNode().getTag().equals(Tag.MERGE)) {
      List<JsonNode> sources = value.isArray() ? value.valueStream().toList() : List.of(value);
      for (int i = sources.size() - 1; i >= 0; i--) {
        if (!(sources.get(i) instanceof ObjectNode source)) {
          throw new Malformed(line(entry.getKeyNode()), "Only mappings can be merged.");
        }
        object.setAll(source);
      }
    } else if (key.isContainer() || key.isNull()) {
      throw new Malformed(
          line(entry.getKeyNode()), "A key must be text. Is a template not filled in?");
    } else {
      object.set(key.asString(), value);
    }
  }

  private static JsonNode scalar(Tag tag, String text) {
    if (tag.equals(Tag.NULL)) {
      return JSON.nullNode();
    } else if (tag.equals(Tag.BOOL)) {
      Assert.isTrue(text.matches(TRUE + "|" + FALSE), "Not a truth value");
      return JSON.booleanNode(text.matches(TRUE));
    } else if (tag.equals(Tag.BINARY)) {
      return JSON.stringNode(new String(Base64.getMimeDecoder().decode(text), UTF_8));
    } else if (!tag.equals(Tag.INT) && !tag.equals(Tag.FLOAT)) {
      return JSON.stringNode(text);
    }
    String digits = text.replace("_", "");
    Matcher integer = INTEGER.matcher(digits);
    for (int i = 0; i < RADIXES.size() && integer.matches(); i++) {
      if (integer.group(i + 2) != null) {
        return whole(new BigInteger(integer.group(1) + integer.group(i + 2), RADIXES.get(i)));
      }
    }
    double number = Double.parseDouble(digits);
    if (Double.isInfinite(number)) {
      // A commit hash such as 12e4567 looks like a huge number, and stays text.
      return JSON.stringNode(text);
    }
    return number == (long) number ? whole((long) number) : JSON.numberNode(number);
  }

  /** Returns the narrowest node, as JSON would be read: fabric8 takes only an int for a port. */
  private static JsonNode whole(Number number) {
    return JsonMapper.shared().readTree(number.toString());
  }

  private static int line(Node node) {
    return node.getStartMark().getLine() + 1;
  }
}
