package io.github.kubeinformer.internal.client.resource;

import io.github.kubeinformer.internal.support.ConfigurationException;
import io.github.kubeinformer.internal.support.Text;
import java.util.List;
import java.util.Optional;
import java.util.SortedMap;
import java.util.TreeMap;
import java.util.function.Function;
import java.util.function.UnaryOperator;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/**
 * A field selector. Equal selectors have equal text. Which fields can be selected on is for the
 * server to say.
 */
public final class FieldSelector {

  private static final Pattern TERM =
      Pattern.compile(
          "\\G\\s*+([\\w./-]++)\\s*+(!=|==|=)((?:[^\\\\,=\\p{Cc}]++|\\\\[\\\\,=])*+)(?:,|$)");

  private record Term(String field, boolean equal, String value) {}

  private final SortedMap<String, Term> terms = new TreeMap<>();

  private FieldSelector() {}

  /** Blank text selects everything. */
  public static FieldSelector parse(String text) {
    String selector = text.strip();
    FieldSelector parsed = new FieldSelector();
    int end = 0;
    for (Matcher term = TERM.matcher(selector); term.find(); end = term.end()) {
      boolean equal = !term.group(2).equals("!=");
      String value = term.group(3).strip();
      parsed.terms.put(
          term.group(1) + (equal ? "=" : "!=") + value,
          new Term(term.group(1), equal, value.replaceAll("\\\\(.)", "$1")));
    }
    // The server would take an unresolved placeholder for a value, and select nothing.
    if (end < selector.length() || selector.contains("${")) {
      throw new ConfigurationException(
          Text.quoted(text) + " is not a field selector.",
          "Write it as kubectl takes it, such as status.phase!=Running,spec.nodeName=a, and give"
              + " each placeholder a value.");
    }
    return parsed;
  }

  /** Returns this selector, narrowed to one name. */
  public FieldSelector andName(String name) {
    return parse(
        "metadata.name="
            + name.replaceAll("[\\\\,=]", "\\\\$0")
            + (terms.isEmpty() ? "" : "," + this));
  }

  public List<String> fields() {
    return terms.values().stream().map(Term::field).toList();
  }

  /** Tells whether the field must have one certain value. */
  public boolean requires(String field) {
    return terms.values().stream().anyMatch(term -> term.equal() && term.field().equals(field));
  }

  /** {@code fields} gives a field's text, or an empty one if the object lacks it. */
  public boolean matches(UnaryOperator<String> fields) {
    return mayMatch(field -> Optional.of(fields.apply(field)));
  }

  /** {@code fields} gives nothing for a field whose value is not known yet. */
  public boolean mayMatch(Function<String, Optional<String>> fields) {
    return terms.values().stream()
        .allMatch(
            term ->
                fields
                    .apply(term.field())
                    .map(value -> value.equals(term.value()) == term.equal())
                    .orElse(true));
  }

  @Override
  public String toString() {
    return String.join(",", terms.keySet());
  }
}
