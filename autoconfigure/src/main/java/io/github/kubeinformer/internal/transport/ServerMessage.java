package io.github.kubeinformer.internal.transport;

import static io.github.kubeinformer.internal.text.Text.printable;

import java.util.Set;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;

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

  private ServerMessage() {}

  static String shown(int code, String message) {
    return printable(
        ABOUT_THE_REQUEST.contains(code)
            ? message
            : HARMLESS
                .matcher(message)
                .results()
                .map(MatchResult::group)
                .distinct()
                .collect(Collectors.joining(": ")));
  }
}
