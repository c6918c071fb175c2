package io.github.kubeinformer.internal.support;

import java.util.Collection;
import java.util.Comparator;
import java.util.Locale;
import java.util.Optional;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.IntStream;
import org.jspecify.annotations.Nullable;

/** Puts text from users or the cluster into messages. */
public final class Text {

  private static final int LONGEST = 400;
  private static final Pattern UNPRINTABLE = Pattern.compile("[\\p{Cc}\\p{Cf}\\p{Zl}\\p{Zp}]");

  private Text() {}

  /** Returns the value as one line of bounded length, with invisible characters spelled out. */
  public static String printable(@Nullable Object value) {
    String text = String.valueOf(value);
    String cut = text.length() > LONGEST ? text.substring(0, LONGEST) + "..." : text;
    return UNPRINTABLE
        .matcher(cut)
        .replaceAll(match -> "\\\\u%04x".formatted(match.group().codePointAt(0)));
  }

  /** Returns the printable value in single quotes. */
  public static String quoted(@Nullable Object value) {
    return "'" + printable(value) + "'";
  }

  /** Returns a resource version or a like text as a number, or -1 if it is not one. */
  public static long number(@Nullable String text) {
    try {
      return text == null || text.isEmpty() ? -1 : Math.max(-1, Long.parseLong(text));
    } catch (NumberFormatException opaque) {
      return -1;
    }
  }

  /** Returns "1 object" or "2 objects". */
  public static String count(long number, String noun) {
    return number + " " + noun + (number == 1 ? "" : "s");
  }

  /** Returns the form in which names are compared: without case, dashes or underscores. */
  public static String relaxed(String name) {
    return name.strip().toLowerCase(Locale.ROOT).replace("-", "").replace("_", "");
  }

  /** Returns the first candidate that is the same name in {@link #relaxed} form. */
  public static Optional<String> sameName(String name, Collection<String> candidates) {
    String wanted = relaxed(name);
    return candidates.stream().filter(candidate -> relaxed(candidate).equals(wanted)).findFirst();
  }

  /** Returns the name, or the first of "name#2", "name#3" and so on that is not taken. */
  public static String firstFree(String name, Set<String> taken) {
    String free = name;
    for (int number = 2; taken.contains(free); number++) {
      free = name + "#" + number;
    }
    return free;
  }

  /** Returns the candidate that the typed text is most likely a slip for, if any is close. */
  public static Optional<String> nearest(String typed, Collection<String> candidates) {
    String wanted = relaxed(printable(typed));
    return candidates.stream()
        .min(Comparator.comparingInt(candidate -> distance(wanted, relaxed(candidate))))
        .filter(best -> distance(wanted, relaxed(best)) <= Math.max(2, wanted.length() / 3));
  }

  /** Returns "Did you mean 'x'? " for the nearest candidate, or nothing. */
  public static String suggestion(String typed, Collection<String> candidates) {
    return nearest(typed, candidates).map(best -> "Did you mean " + quoted(best) + "? ").orElse("");
  }

  private static int distance(String a, String b) {
    int[] row = IntStream.rangeClosed(0, b.length()).toArray();
    for (int i = 1; i <= a.length(); i++) {
      int diagonal = row[0];
      row[0] = i;
      for (int j = 1; j <= b.length(); j++) {
        int replace = diagonal + (a.charAt(i - 1) == b.charAt(j - 1) ? 0 : 1);
        diagonal = row[j];
        row[j] = Math.min(replace, Math.min(row[j], row[j - 1]) + 1);
      }
    }
    return row[b.length()];
  }
}
