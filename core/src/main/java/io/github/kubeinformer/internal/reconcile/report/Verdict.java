package io.github.kubeinformer.internal.reconcile.report;

import java.util.Objects;
import java.util.Set;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.util.StringUtils;

/**
 * How an object is doing, in words that Kubernetes accepts for a condition and for an Event.
 *
 * @param good the condition is true, or the Event is normal
 * @param stalled nothing will be tried until something changes
 */
public record Verdict(boolean good, String reason, String message, boolean stalled) {
  private static final int LONGEST_REASON = 128;
  private static final int LONGEST_MESSAGE = 1000;
  private static final Pattern REASON = Pattern.compile("[A-Za-z]([\\w,:]*\\w)?");

  public static final Verdict RECONCILED = good("Reconciled", "");

  public static final String FAILED = "ReconcileFailed";
  public static final String CLEAN_UP_FAILED = "CleanUpFailed";
  public static final String INVALID = "InvalidObject";

  /** The reasons that a stalled verdict can have. */
  static final Set<String> FAILURES = Set.of(FAILED, CLEAN_UP_FAILED, INVALID);

  public Verdict {
    reason = asReason(String.valueOf(reason));
    message =
        Objects.toString(message, "")
            .codePoints()
            .limit(LONGEST_MESSAGE)
            .mapToObj(Character::toString)
            .collect(Collectors.joining());
  }

  public static Verdict good(String reason, String message) {
    return new Verdict(true, reason, message, false);
  }

  public static Verdict bad(String reason, String message) {
    return new Verdict(false, reason, message, false);
  }

  public static Verdict failure(String reason, String message, boolean stalled) {
    return new Verdict(false, reason, message, stalled);
  }

  Verdict saying(String words) {
    return new Verdict(good, reason, words, stalled);
  }

  private static String asReason(String text) {
    if (text.length() <= LONGEST_REASON && REASON.matcher(text).matches()) {
      return text;
    }
    String word =
        Stream.of(text.split("[^A-Za-z0-9]+"))
            .map(StringUtils::capitalize)
            .collect(Collectors.joining())
            .replaceFirst("^\\d+", "");
    return word.isEmpty()
        ? "Unspecified"
        : word.substring(0, Math.min(word.length(), LONGEST_REASON));
  }
}
