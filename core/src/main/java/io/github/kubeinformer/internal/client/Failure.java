package io.github.kubeinformer.internal.client;

import static io.github.kubeinformer.internal.support.Text.printable;

import io.fabric8.kubernetes.client.http.WebSocketHandshakeException;
import io.github.kubeinformer.internal.support.ConfigurationException;
import io.github.kubeinformer.internal.support.Text;
import java.net.SocketException;
import java.net.UnknownHostException;
import java.security.cert.CertificateException;
import java.time.DateTimeException;
import java.time.Duration;
import java.time.Instant;
import java.time.format.DateTimeFormatter;
import java.util.List;
import java.util.concurrent.TimeoutException;
import javax.net.ssl.SSLHandshakeException;
import org.jspecify.annotations.Nullable;
import org.springframework.core.NestedExceptionUtils;
import tools.jackson.databind.JsonNode;

/**
 * Why one request failed.
 *
 * @param code the HTTP status, or 0
 * @param detail safe to log: it never quotes a response's objects
 * @param cure empty unless whatever failed has named one
 */
public record Failure(Kind kind, int code, String detail, String cure, Duration retryAfter) {
  /** What went wrong. */
  public enum Kind {
    REFUSED,
    BROKEN,
    SILENT,
    /** No answer came in time, although the server answers that it is alive. */
    UNANSWERED,
    NO_CREDENTIALS,
    /** The server's certificate is not accepted. */
    UNTRUSTED,
    MALFORMED,
    /** A watch was ended before its time, and brought nothing. */
    CUT_SHORT,
    NOT_SERVED,
    /** The resource's lists have no version to watch from. */
    UNWATCHABLE,
    WRONG_SCOPE,
    /** This JVM has no memory for the request, as when its direct memory is used up. */
    OUT_OF_MEMORY,
    INTERNAL
  }

  /** Ends a request from within the reading of its response. */
  public static final class Abort extends RuntimeException {
    private static final long serialVersionUID = 1;

    private final Kind kind;

    public Abort(Kind kind) {
      super(kind.name(), null, false, false);
      this.kind = kind;
    }

    Failure failure() {
      return of(kind);
    }
  }

  private static final Duration LONGEST_RETRY_AFTER = Duration.ofMinutes(10);

  public static Failure of(Kind kind) {
    return of(kind, "");
  }

  public static Failure of(Kind kind, String detail) {
    return new Failure(kind, 0, detail, "", Duration.ZERO);
  }

  /** An error answer. A code of 0 means the one in the body, as for a watch's ERROR event. */
  public static Failure refused(int code, @Nullable String retryAfterHeader, byte[] body) {
    JsonNode status = JsonReply.parse(body);
    int effective = code != 0 ? code : status.path("code").asInt(500);
    // The server's message about an invalid object quotes the object's values.
    String detail =
        effective == 422 && status.path("details").has("name")
            ? ServerMessage.ofWrite(status, new Redaction(false, List.of())).getMessage()
            : ServerMessage.shown(effective, status.path("message").asString(""));
    long seconds =
        Math.max(
            seconds(retryAfterHeader), status.path("details").path("retryAfterSeconds").asLong(0));
    return new Failure(
        Kind.REFUSED,
        effective,
        detail,
        "",
        Duration.ofSeconds(Math.min(seconds, LONGEST_RETRY_AFTER.toSeconds())));
  }

  /** An exception from the transport. */
  static Failure thrown(Throwable thrown) {
    for (Throwable cause = thrown; cause != null; cause = cause.getCause()) {
      if (cause instanceof ConfigurationException mistake) {
        return new Failure(
            Kind.NO_CREDENTIALS, 0, mistake.description(), mistake.cure(), Duration.ZERO);
      } else if (cause instanceof OutOfMemoryError) {
        return of(Kind.OUT_OF_MEMORY, printable(cause.getMessage()));
      } else if (cause instanceof WebSocketHandshakeException refusal) {
        return refused(
            refusal.getResponse().code(),
            ApiServer.header(refusal.getResponse(), "Retry-After"),
            new byte[0]);
      } else if (cause instanceof TimeoutException
          || cause instanceof java.net.http.HttpTimeoutException) {
        return of(Kind.SILENT);
      } else if (cause instanceof SSLHandshakeException && isAboutCertificate(cause)) {
        return of(Kind.UNTRUSTED, printable(NestedExceptionUtils.getMostSpecificCause(cause)));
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

  public boolean isTimeout() {
    return kind == Kind.SILENT || kind == Kind.UNANSWERED;
  }

  /**
   * Tells whether the server could not be reached, either directly or by a proxy in front of it.
   */
  public boolean isOutage() {
    return kind == Kind.BROKEN || kind == Kind.SILENT || code == 502 || code == 503 || code == 504;
  }

  /** Tells whether the server refuses this very request, and might take another. */
  public boolean isAboutTheRequest() {
    return code / 100 == 4 && code != 429;
  }

  public boolean isAnonymous() {
    return code == 403 && detail.contains("User \"system:anonymous\"");
  }

  /** Returns the end of a sentence about a refusal: the status, and the server's own words. */
  public String answer() {
    return " (" + code + ")." + (detail.isEmpty() ? "" : " It says '" + detail + "'.");
  }

  private static long seconds(@Nullable String retryAfter) {
    if (retryAfter == null) {
      return 0;
    }
    long seconds = Text.number(retryAfter.strip());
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

  /** Vert.x wraps the handshake's exception in another. */
  private static boolean isAboutCertificate(@Nullable Throwable thrown) {
    return thrown != null
        && (thrown instanceof CertificateException || isAboutCertificate(thrown.getCause()));
  }
}
