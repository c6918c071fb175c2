package io.github.kubeinformer.internal.client;

import static io.github.kubeinformer.internal.support.Text.printable;

import io.fabric8.kubernetes.api.model.Status;
import io.fabric8.kubernetes.api.model.StatusBuilder;
import io.fabric8.kubernetes.api.model.StatusCause;
import java.util.List;
import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Decides how much of the message in a server's {@code Status} may be shown. */
final class ServerMessage {
  /**
   * With these status codes the server refuses a read before it looks at any stored object, so its
   * message quotes none.
   */
  private static final Set<Integer> ABOUT_THE_REQUEST = Set.of(400, 401, 403, 404, 405, 410, 422);

  /**
   * Any other message may wrap a decoder's or a webhook's, which can quote an object. So only the
   * phrases that are known to quote none are kept.
   */
  private static final Pattern HARMLESS =
      Pattern.compile(
          String.join(
              "|",
              "conversion webhook for \\S+ Kind=\\w+ failed(: Post \"https://[^\"\\s]+\": [\\w"
                  + " .:\"\\[\\]/-]+$)?",
              "etcdserver: [a-z ]+",
              "storage is \\(re\\)initializing",
              "Too many requests, please try again later",
              "Too large resource version: \\d+, current: \\d+",
              "the server is currently unable to handle the request",
              "the server was unable to return a response in the time allotted",
              "request did not complete within the allotted timeout",
              "context deadline exceeded"));

  /** Longer messages are cut before they are searched for values, and again when they are shown. */
  private static final int LONGEST_SEARCHED = 8192;

  private ServerMessage() {}

  /** Returns the {@code Status} that refuses a write, without the values that it quotes. */
  static Status ofWrite(JsonNode status, Redaction redaction) {
    JsonNode details = status.path("details");
    List<StatusCause> causes =
        details.path("causes").valueStream().map(cause -> causeOf(cause, redaction)).toList();
    String ofFields =
        causes.stream()
            .filter(cause -> !cause.getField().isEmpty())
            .map(cause -> cause.getField() + ": " + cause.getMessage())
            .collect(Collectors.joining("; "));
    return new StatusBuilder()
        .withReason(printable(status.path("reason").asString("")))
        .withMessage(
            ofFields.isEmpty()
                ? redacted(status.path("message").asString(""), redaction)
                : printable(ofFields))
        .withNewDetails()
        .withGroup(printable(details.path("group").asString("")))
        .withKind(printable(details.path("kind").asString("")))
        .withName(printable(details.path("name").asString("")))
        .withRetryAfterSeconds(details.path("retryAfterSeconds").asInt(0))
        .withCauses(causes)
        .endDetails()
        .build();
  }

  private static StatusCause causeOf(JsonNode cause, Redaction redaction) {
    String field = cause.path("field").asString("");
    String reason = cause.path("reason").asString("");
    // Further lines show how the object would change.
    String message = cause.path("message").asString(reason).lines().findFirst().orElse("");
    boolean namesAnItem = reason.equals("FieldValueDuplicate") && field.endsWith("].name");
    return new StatusCause(
        printable(field),
        namesAnItem ? printable(message) : redacted(message, redaction),
        printable(reason));
  }

  private static String redacted(String message, Redaction redaction) {
    return printable(
        redaction
            .apply(message.substring(0, Math.min(message.length(), LONGEST_SEARCHED)))
            .replaceAll("\\s*\\n\\s*", " "));
  }

  private static Stream<String> phrases(Pattern harmless, String message) {
    return harmless.matcher(message).results().map(MatchResult::group).distinct();
  }

  static String shown(int code, String message) {
    return printable(
        ABOUT_THE_REQUEST.contains(code)
            ? message
            : phrases(HARMLESS, message).collect(Collectors.joining(": ")));
  }
}
