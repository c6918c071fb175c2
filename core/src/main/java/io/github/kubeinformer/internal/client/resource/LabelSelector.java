package io.github.kubeinformer.internal.client.resource;

import io.github.kubeinformer.internal.support.ConfigurationException;
import io.github.kubeinformer.internal.support.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.SortedMap;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.function.Predicate;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;

/** A label selector with the API server's meaning. Equal selectors have equal text. */
public final class LabelSelector {

  private static final String WORD = "[^\\s!=<>(),]";
  private static final Pattern TERM = Pattern.compile("(?:[^,(]++|\\([^)]*+\\)?+)*+");
  private static final Pattern EXISTS = Pattern.compile("(!?)\\s*(" + WORD + "+)");
  private static final Pattern COMPARISON =
      Pattern.compile("(" + WORD + "+)\\s*(==|=|!=|<|>)\\s*(" + WORD + "*)");
  private static final Pattern MEMBERSHIP =
      Pattern.compile("(" + WORD + "+)\\s+(in|notin)\\s*\\(([^()]*)\\)");
  private static final Pattern NAME = Pattern.compile("[A-Za-z0-9]([\\w.-]{0,61}[A-Za-z0-9])?");
  private static final Pattern PREFIX =
      Pattern.compile(
          "(?=.{1,253}$)[a-z0-9]([a-z0-9-]*[a-z0-9])?(\\.[a-z0-9]([a-z0-9-]*[a-z0-9])?)*");
  private static final String SYNTAX =
      "Write it as kubectl takes it, such as app=cart,tier!=db,zone in (a,b),!canary.";

  /** The test is given the label's value, or null if the object lacks the label. */
  private record Requirement(String key, Predicate<@Nullable String> test, List<String> choices) {}

  private final SortedMap<String, Requirement> requirements = new TreeMap<>();

  private LabelSelector() {}

  /** Blank text selects everything. */
  public static LabelSelector parse(String text) {
    LabelSelector selector = new LabelSelector();
    Matcher term = TERM.matcher(text);
    for (int at = 0; !text.isBlank() && at <= text.length() && term.find(at); at = term.end() + 1) {
      try {
        selector.add(term.group().strip());
      } catch (IllegalArgumentException why) {
        throw new ConfigurationException(
            Text.quoted(text) + " is not a label selector: " + why.getMessage() + ".", SYNTAX);
      }
    }
    return selector;
  }

  /**
   * Returns, for each term with "=" or "in", the labels of which every selected object has one, as
   * "key=value".
   */
  public List<List<String>> choices() {
    List<List<String>> all = new ArrayList<>(requirements.size());
    for (Requirement required : requirements.values()) {
      if (!required.choices().isEmpty()) {
        all.add(required.choices());
      }
    }
    return all;
  }

  /** Tells whether an object with one label of each of the {@link #choices} is selected. */
  public boolean hasOnlyChoices() {
    return choices().size() == requirements.size();
  }

  /** Returns the keys of the labels that it looks at. */
  public List<String> keys() {
    return requirements.values().stream().map(Requirement::key).distinct().toList();
  }

  /** Returns the keys of the labels that keep an object from being selected. */
  public List<String> unmetBy(Map<String, String> labels) {
    return requirements.values().stream()
        .filter(required -> !required.test().test(labels.get(required.key())))
        .map(Requirement::key)
        .toList();
  }

  /** Tells whether the text is a label's key, whose form a finalizer's name has too. */
  public static boolean isKey(String key) {
    int slash = key.indexOf('/');
    return NAME.matcher(key.substring(slash + 1)).matches()
        && (slash < 0 || PREFIX.matcher(key.substring(0, slash)).matches());
  }

  public static boolean isValue(String value) {
    return value.isEmpty() || NAME.matcher(value).matches();
  }

  public boolean matches(Map<String, String> labels) {
    return requirements.values().stream()
        .allMatch(required -> required.test().test(labels.get(required.key())));
  }

  @Override
  public String toString() {
    return String.join(",", requirements.keySet());
  }

  private void add(String term) {
    Matcher exists = EXISTS.matcher(term);
    Matcher comparison = COMPARISON.matcher(term);
    Matcher membership = MEMBERSHIP.matcher(term);
    if (exists.matches()) {
      boolean absent = !exists.group(1).isEmpty();
      put(
          exists.group(1) + exists.group(2),
          exists.group(2),
          value -> (value == null) == absent,
          List.of());
    } else if (comparison.matches() && "<>".contains(comparison.group(2))) {
      addBound(comparison.group(1), comparison.group(2), comparison.group(3));
    } else if (comparison.matches()) {
      addSet(comparison.group(1), !comparison.group(2).equals("!="), List.of(comparison.group(3)));
    } else if (membership.matches()) {
      addSet(
          membership.group(1),
          membership.group(2).equals("in"),
          List.of(membership.group(3).split(",", -1)));
    } else {
      throw new IllegalArgumentException(
          term.isEmpty() ? "it has an empty part" : "cannot read " + Text.quoted(term));
    }
  }

  private void addSet(String key, boolean member, List<String> given) {
    SortedSet<String> values = new TreeSet<>(given.stream().map(String::strip).toList());
    for (String value : values) {
      check(isValue(value), value, "a label value");
    }
    String text =
        values.size() == 1
            ? key + (member ? "=" : "!=") + values.first()
            : key + (member ? " in (" : " notin (") + String.join(",", values) + ")";
    put(
        text,
        key,
        value -> (value != null && values.contains(value)) == member,
        member ? values.stream().map(value -> key + "=" + value).toList() : List.of());
  }

  private void addBound(String key, String operator, String given) {
    long bound = NAME.matcher(given).matches() ? Text.number(given) : -1;
    check(bound >= 0, given, "a whole number");
    put(
        key + operator + bound,
        key,
        value -> {
          long number = Text.number(value);
          return number >= 0 && (operator.equals("<") ? number < bound : number > bound);
        },
        List.of());
  }

  private void put(
      String text, String key, Predicate<@Nullable String> test, List<String> choices) {
    check(isKey(key), key, "a label key");
    requirements.put(text, new Requirement(key, test, choices));
  }

  private static void check(boolean valid, String text, String what) {
    if (!valid) {
      throw new IllegalArgumentException(Text.quoted(text) + " is not " + what);
    }
  }
}
