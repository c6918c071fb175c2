package io.github.kubeinformer.internal.transport;

import static io.github.kubeinformer.internal.text.Text.printable;

import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** Decides how much of the message in a server's {@code Status} may be shown. */
final class ServerMessage {
  /** These refuse the request itself, before any stored object is read. */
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

  /** The answer to a write can quote what was written, even when it is about the request. */
  private static final Pattern HARMLESS_OF_WRITES =
      Pattern.compile(
          String.join(
              "|",
              HARMLESS.pattern(),
              "User \"[^\"]+\" cannot \\w+ resource \"[^\"]+\" in API group \"[^\"]*\"",
              "admission webhook \"[^\"]+\" denied the request",
              "failed calling webhook \"[^\"]+\"",
              "ValidatingAdmissionPolicy '[^']+'",
              "exceeded quota: [\\w.-]+",
              "violates PodSecurity \"[^\"]+\"",
              "because it is being terminated",
              "namespaces \"[^\"]+\" not found",
              "\\.[\\w.]+: field not declared in schema",
              "field is immutable",
              "the object has been modified",
              "the server could not find the requested resource"));

  private ServerMessage() {}

  /** Of the fields that the server finds wrong, keeps the names and not the values. */
  static String shownOfWrite(JsonNode status) {
    Stream<String> fields =
        status
            .at("/details/causes")
            .valueStream()
            .filter(cause -> !cause.path("field").asString("").isEmpty())
            .map(
                cause ->
                    cause.path("field").asString("") + ": " + cause.path("reason").asString(""));
    return printable(
        Stream.concat(fields, phrases(HARMLESS_OF_WRITES, status.path("message").asString("")))
            .collect(Collectors.joining("; ")));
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
