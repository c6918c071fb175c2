package io.github.kubeinformer.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.util.Base64;
import java.util.BitSet;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import tools.jackson.databind.JsonNode;

/**
 * Takes objects' values out of the server's error messages, and leaves the reason, the names and
 * the field paths.
 */
final class Redaction {

  private static final String MASK = "…";

  /**
   * A shorter value is masked only in quotes, since it is more likely to be a word of the reason.
   */
  private static final int SHORTEST_BARE = 4;

  /** So many characters in a row of a Secret's content are masked wherever they stand. */
  private static final int SECRET_FRAGMENT = 6;

  private static final Pattern NAME = Pattern.compile("apiVersion|kind|name|namespace|\\w+Name");
  private static final Set<String> FREE_TEXT =
      Set.of("data", "stringData", "binaryData", "labels", "annotations");
  private static final String QUOTED = "\"(?:[^\"\\\\]++|\\\\.)*+\"";
  private static final Pattern IN_QUOTES = Pattern.compile(QUOTED + "|(?<!\\w)'[^']*+'");

  /** The server's own validation puts the value after these words, whoever has set it. */
  private static final Pattern BEFORE_VALUE =
      Pattern.compile(
          "\\b(?:(?:Invalid|Unsupported|Duplicate) value|Not found): |, got (?=[&\\w.]+\\{)");

  private final Set<String> values = new HashSet<>();
  private final Set<String> secrets = new HashSet<>();

  /**
   * {@code objects} are the body that was sent, and the stored object that it was meant to change.
   */
  Redaction(boolean secret, List<JsonNode> objects) {
    for (JsonNode object : objects) {
      // The rules of a role consist of names, and are the reason when one is refused.
      if (!object.path("apiVersion").asString("").startsWith("rbac.authorization.k8s.io/")) {
        collect(object, false);
      }
      if (secret) {
        object.path("stringData").forEach(text -> secrets.add(text.asString("")));
        object.path("data").forEach(encoded -> secrets.addAll(withDecoded(encoded.asString(""))));
      }
    }
    secrets.remove("");
  }

  String apply(String message) {
    String text =
        IN_QUOTES
            .matcher(withoutValidatedValues(message))
            .replaceAll(
                quoted ->
                    Matcher.quoteReplacement(isValue(quoted.group()) ? MASK : quoted.group()));
    BitSet masked = new BitSet();
    values.stream()
        .flatMap(String::lines)
        .map(String::strip)
        .filter(line -> line.length() >= SHORTEST_BARE)
        .forEach(line -> maskWord(text, line, masked));
    for (String secret : secrets) {
      maskWord(text, secret, masked);
      for (int at = 0; at + SECRET_FRAGMENT <= text.length(); at++) {
        if (secret.contains(text.substring(at, at + SECRET_FRAGMENT))) {
          masked.set(at, at + SECRET_FRAGMENT);
        }
      }
    }
    StringBuilder shown = new StringBuilder();
    for (int at = 0; at < text.length(); at = masked.get(at) ? masked.nextClearBit(at) : at + 1) {
      shown.append(masked.get(at) ? MASK : text.charAt(at));
    }
    return shown.toString();
  }

  private void collect(JsonNode node, boolean freeText) {
    if (node.isObject()) {
      node.forEachEntry(
          (name, value) -> {
            if (!name.equals("managedFields") && (freeText || !NAME.matcher(name).matches())) {
              collect(value, freeText || FREE_TEXT.contains(name));
            }
          });
    } else if (node.isArray()) {
      node.forEach(item -> collect(item, freeText));
    } else if (node.isString() || node.isNumber()) {
      values.add(node.asString());
    }
  }

  private static List<String> withDecoded(String encoded) {
    try {
      return List.of(encoded, new String(Base64.getDecoder().decode(encoded), UTF_8));
    } catch (IllegalArgumentException notBase64) {
      return List.of(encoded);
    }
  }

  /** Names never need escapes, so quoted text that has a backslash must be a value. */
  private boolean isValue(String quoted) {
    String text = quoted.substring(1, quoted.length() - 1);
    return !text.isEmpty()
        && (text.contains("\\") || values.contains(text) || secrets.contains(text));
  }

  private static void maskWord(String text, String word, BitSet masked) {
    for (int at = text.indexOf(word); at >= 0; at = text.indexOf(word, at + 1)) {
      int end = at + word.length();
      if ((at == 0 || !Character.isLetterOrDigit(text.charAt(at - 1)))
          && (end == text.length() || !Character.isLetterOrDigit(text.charAt(end)))) {
        masked.set(at, end);
      }
    }
  }

  private static String withoutValidatedValues(String message) {
    StringBuilder shown = new StringBuilder();
    Matcher words = BEFORE_VALUE.matcher(message);
    int from = 0;
    while (words.find(from)) {
      shown.append(message, from, words.end()).append(MASK);
      from = endOfValue(message, words.end());
    }
    return shown.append(message, from, message.length()).toString();
  }

  /** The value is in Go's or JSON's syntax, and ends at a colon that is not inside it. */
  private static int endOfValue(String text, int from) {
    Matcher token =
        Pattern.compile(QUOTED + "|[{\\[(]|[}\\])]|: ").matcher(text).region(from, text.length());
    int depth = 0;
    while (token.find()) {
      char first = token.group().charAt(0);
      depth += "{[(".indexOf(first) >= 0 ? 1 : "}])".indexOf(first) >= 0 ? -1 : 0;
      if (first == ':' && depth <= 0) {
        return token.start();
      }
    }
    return text.length();
  }
}
