package io.github.kubeinformer.internal.spec;

import io.github.kubeinformer.internal.text.Mistake;
import io.github.kubeinformer.internal.text.Text;
import java.util.SortedSet;
import java.util.TreeSet;
import java.util.regex.Matcher;
import java.util.regex.Pattern;

/** Checks a field selector's syntax. Which fields can be selected on is for the server to say. */
final class FieldSelector {

  private static final Pattern TERM =
      Pattern.compile(
          "\\G\\s*+([\\w./-]++)\\s*+(!=|==|=)((?:[^\\\\,=\\p{Cc}]++|\\\\[\\\\,=])*+)(?:,|$)");

  private FieldSelector() {}

  /** Returns the text that all equal selectors share. Blank text selects everything. */
  static String canonical(String text) {
    String selector = text.strip();
    SortedSet<String> terms = new TreeSet<>();
    int end = 0;
    for (Matcher term = TERM.matcher(selector); term.find(); end = term.end()) {
      terms.add(term.group(1) + (term.group(2).equals("!=") ? "!=" : "=") + term.group(3).strip());
    }
    // The server would take an unresolved placeholder for a value, and select nothing.
    if (end < selector.length() || selector.contains("${")) {
      throw new Mistake(
          Text.quoted(text) + " is not a field selector.",
          "Write it as kubectl takes it, such as status.phase!=Running,spec.nodeName=a, and give"
              + " each placeholder a value.");
    }
    return String.join(",", terms);
  }
}
