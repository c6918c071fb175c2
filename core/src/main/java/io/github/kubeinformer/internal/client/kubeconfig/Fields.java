package io.github.kubeinformer.internal.client.kubeconfig;

import io.github.kubeinformer.internal.support.ConfigurationException;
import io.github.kubeinformer.internal.support.Text;
import java.math.BigDecimal;
import java.util.HashSet;
import java.util.Iterator;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.TreeMap;
import java.util.TreeSet;
import org.jspecify.annotations.Nullable;
import org.snakeyaml.engine.v2.api.LoadSettings;
import org.snakeyaml.engine.v2.api.lowlevel.Compose;
import org.snakeyaml.engine.v2.exceptions.MarkedYamlEngineException;
import org.snakeyaml.engine.v2.exceptions.YamlEngineException;
import org.snakeyaml.engine.v2.nodes.MappingNode;
import org.snakeyaml.engine.v2.nodes.Node;
import org.snakeyaml.engine.v2.nodes.NodeTuple;
import org.snakeyaml.engine.v2.nodes.ScalarNode;
import org.snakeyaml.engine.v2.nodes.SequenceNode;
import org.snakeyaml.engine.v2.nodes.Tag;

/**
 * One mapping of a YAML or JSON document. As in Go, an absent value reads as an empty one. Mistakes
 * name the field and never its value, which may be a credential.
 */
final class Fields {

  private static final int MOST_ALIASES = 10_000;

  private final String place;
  private final Map<String, Node> values = new TreeMap<>();

  private final Set<String> written = new TreeSet<>();

  Fields(String place, @Nullable Node mapping) {
    this.place = place;
    if (mapping != null && !isNull(mapping)) {
      collect(mapping, new HashSet<>());
      written.addAll(values.keySet());
      values.values().removeIf(Fields::isNull);
    }
  }

  /** Reads the first document, as kubectl does. */
  static Fields parse(String place, String text) {
    return parse(place, text, MOST_ALIASES);
  }

  static Fields parse(String place, String text, int mostAliases) {
    LoadSettings settings =
        LoadSettings.builder()
            .setMaxAliasesForCollections(mostAliases)
            .setCodePointLimit(Integer.MAX_VALUE)
            .build();
    try {
      Iterator<Node> documents = new Compose(settings).composeAllFromString(text).iterator();
      return new Fields(place, documents.hasNext() ? documents.next() : null);
    } catch (YamlEngineException | StackOverflowError malformed) {
      if (String.valueOf(malformed.getMessage()).startsWith("Number of aliases")) {
        throw new ConfigurationException(
            place + " has more than " + mostAliases + " aliases.", "Spell them out.");
      }
      // The parser's message quotes the text.
      String line =
          malformed instanceof MarkedYamlEngineException marked
              ? marked.getProblemMark().map(mark -> " at line " + (mark.getLine() + 1)).orElse("")
              : "";
      throw new ConfigurationException(
          place + " is not valid YAML or JSON" + line + ".", "Correct it.");
    }
  }

  /** In kubectl a merge overrides the keys above it, so the walk is from the bottom up. */
  private void collect(Node node, Set<Node> seen) {
    if (!(node instanceof MappingNode mapping)) {
      throw new ConfigurationException(
          place + " is not a mapping of keys to values.", "Correct it.");
    }
    if (!seen.add(mapping)) {
      return;
    }
    for (int i = mapping.getValue().size() - 1; i >= 0; i--) {
      NodeTuple entry = mapping.getValue().get(i);
      String key = text("a key", entry.getKeyNode());
      if (!key.equals("<<")) {
        values.putIfAbsent(key, entry.getValueNode());
      } else if (entry.getValueNode() instanceof SequenceNode merged) {
        merged.getValue().forEach(each -> collect(each, seen));
      } else {
        collect(entry.getValueNode(), seen);
      }
    }
  }

  /**
   * Describes an unknown key for a message. A typo such as {token:abc} puts a credential into a
   * key, so only plain keys are shown.
   */
  static String unknown(String key) {
    return "an unknown field" + (key.matches("[A-Za-z-]{1,32}") ? " " + Text.quoted(key) : "");
  }

  /** Returns all keys, with a value or without. */
  Set<String> written() {
    return written;
  }

  /** Returns the keys that have a value. */
  Set<String> keys() {
    Set<String> keys = new TreeSet<>(values.keySet());
    keys.removeIf(key -> values.get(key) instanceof ScalarNode && text(key).isEmpty());
    return keys;
  }

  boolean has(String key) {
    return keys().contains(key);
  }

  String text(String key) {
    Node node = values.get(key);
    return node == null ? "" : text(key, node);
  }

  boolean flag(String key) {
    // The spellings of YAML 1.1, which kubectl reads.
    if (!text(key).matches("(?i)|true|yes|y|on|false|no|n|off")) {
      throw mistake(key, "is neither true nor false.", "Correct it.");
    }
    return text(key).matches("(?i)true|yes|y|on");
  }

  List<String> texts(String key) {
    return items(key).stream().map(item -> text(key, item)).toList();
  }

  Fields child(String key) {
    return child(key, name(key));
  }

  Fields child(String key, String childPlace) {
    return new Fields(childPlace, values.get(key));
  }

  List<Fields> children(String key) {
    return items(key).stream().map(item -> new Fields(name(key), item)).toList();
  }

  /** Returns a value of any shape as maps, lists and scalars. */
  @Nullable Object tree(String key) {
    Node node = values.get(key);
    return node == null ? null : tree(key, node);
  }

  ConfigurationException mistake(String key, String fault, String cure) {
    return new ConfigurationException(name(key) + " " + fault, cure);
  }

  String name(String key) {
    return place + ": " + Text.printable(key);
  }

  String place() {
    return place;
  }

  private @Nullable Object tree(String key, Node node) {
    if (node.isRecursive()) {
      throw mistake(key, "contains itself.", "Remove the alias.");
    } else if (node instanceof SequenceNode list) {
      return list.getValue().stream().map(item -> tree(key, item)).toList();
    } else if (node instanceof MappingNode) {
      Fields mapping = new Fields(name(key), node);
      Map<String, @Nullable Object> tree = new TreeMap<>();
      mapping.values.keySet().forEach(each -> tree.put(each, mapping.tree(each)));
      return tree;
    } else if (node.getTag().equals(Tag.BOOL)) {
      return Boolean.valueOf(text(key, node));
    }
    String text = text(key, node);
    boolean number = !node.getTag().equals(Tag.STR) && text.matches("-?\\d+(\\.\\d+)?");
    return isNull(node) ? null : number ? new BigDecimal(text) : text;
  }

  private List<Node> items(String key) {
    Node node = values.get(key);
    if (node instanceof SequenceNode list) {
      return list.getValue();
    } else if (node != null) {
      throw mistake(key, "is not a list.", "Write it like [a, b].");
    }
    return List.of();
  }

  private String text(String key, Node node) {
    if (node instanceof ScalarNode scalar) {
      return isNull(scalar) ? "" : scalar.getValue();
    }
    throw mistake(key, "holds a list or a mapping where text belongs.", "Correct it.");
  }

  private static boolean isNull(Node node) {
    return node instanceof ScalarNode scalar
        && scalar.isPlain()
        && scalar.getValue().matches("|~|null|Null|NULL");
  }
}
