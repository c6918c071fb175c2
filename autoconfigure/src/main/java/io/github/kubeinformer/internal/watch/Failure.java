package io.github.kubeinformer.internal.watch;

import static io.github.kubeinformer.internal.text.Text.printable;

import io.fabric8.kubernetes.client.http.WebSocketHandshakeException;
import io.github.kubeinformer.internal.wire.ScannedObject;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;
import tools.jackson.databind.JsonNode;

/**
 * Why one request came to nothing.
 *
 * @param code the HTTP status, or 0
 * @param detail safe to log: it never quotes a response's objects
 */
record Failure(Kind kind, int code, String detail, Duration retryAfter) {

  enum Kind {
    REFUSED,
    BROKEN,
    SILENT,
    MALFORMED,
    CLOSED_AT_ONCE,
    NOT_SERVED,
    WRONG_SCOPE,
    INTERNAL
  }

  /** Ends a request from within the reading of its response. */
  static final class Abort extends RuntimeException {
    private static final long serialVersionUID = 1;

    final Kind kind;

    Abort(Kind kind) {
      super(kind.name(), null, false, false);
      this.kind = kind;
    }
  }

  private static final Duration LONGEST_RETRY_AFTER = Duration.ofMinutes(10);

  static Failure of(Kind kind) {
    return of(kind, "");
  }

  static Failure of(Kind kind, String detail) {
    return new Failure(kind, 0, detail, Duration.ZERO);
  }

  /** An error answer. A code of 0 means the one in the body, as for a watch's ERROR event. */
  static Failure refused(int code, @Nullable String retryAfterHeader, byte[] body) {
    JsonNode status = Discovery.parse(body);
    int effective = code != 0 ? code : status.path("code").asInt(500);
    // Only a complaint about the request is sure not to quote a stored object.
    String detail =
        effective == 400 || effective == 422 ? printable(status.path("message").asString("")) : "";
    long seconds =
        Math.max(
            seconds(retryAfterHeader), status.path("details").path("retryAfterSeconds").asLong(0));
    return new Failure(
        Kind.REFUSED,
        effective,
        detail,
        Duration.ofSeconds(Math.min(seconds, LONGEST_RETRY_AFTER.toSeconds())));
  }

  /** An exception from the transport. */
  static Failure thrown(Throwable thrown) {
    for (Throwable cause = thrown; cause != null; cause = cause.getCause()) {
      if (cause instanceof WebSocketHandshakeException refusal) {
        return refused(
            refusal.getResponse().code(),
            ApiServer.header(refusal.getResponse(), "Retry-After"),
            new byte[0]);
      } else if (cause instanceof TimeoutException
          || cause instanceof java.net.http.HttpTimeoutException) {
        return of(Kind.SILENT);
      } else if (cause instanceof SocketException
          || cause instanceof UnknownHostException
          || cause instanceof SSLHandshakeException) {
        return of(Kind.BROKEN, printable(NestedExceptionUtils.getMostSpecificCause(cause)));
      }
    }
    // The message of a protocol decoder's exception may quote what it could not decode.
    return of(
        Kind.BROKEN, NestedExceptionUtils.getMostSpecificCause(thrown).getClass().getSimpleName());
  }

  private static long seconds(@Nullable String retryAfter) {
    if (retryAfter == null) {
      return 0;
    }
    long seconds = ScannedObject.number(retryAfter.strip());
    try {
      return seconds >= 0
          ? seconds
          : Math.max(
              0,
              Duration.between(
                          Instant.now(),
                          DateTimeFormatter.RFC_1123_DATE_TIME.parse(retryAfter, Instant::from))
                      .toSeconds()
                  + 1);
    } catch (DateTimeException neitherForm) {
      return 0;
    }
  }
}
