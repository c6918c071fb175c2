package io.github.kubeinformer.internal.client;

import static io.github.kubeinformer.internal.support.Text.printable;
import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.api.model.Status;
import io.fabric8.kubernetes.api.model.StatusBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import java.time.Duration;
import java.util.List;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;

/**
 * The whole answer to a request that was waited for.
 *
 * @param body a missing node if it is not JSON
 * @param write the request, unless it was a read
 */
public record Reply(int code, JsonNode body, @Nullable Request write) {

  /** Makes the answer to a read. */
  public Reply(int code, JsonNode body) {
    this(code, body, null);
  }

  public boolean isSuccess() {
    return code / 100 == 2 && body.isObject();
  }

  /** Tells whether a write may have been carried out although this is no success. */
  public boolean mayHideSuccess() {
    return !isSuccess() && code / 100 != 4;
  }

  /** Tells whether the server has found one field of the object invalid. */
  public boolean faults(String field) {
    return code == 422 && faultyFields().anyMatch(field::equals);
  }

  /** Returns the paths of the fields that a refusal names. */
  public Stream<String> faultyFields() {
    return body.at("/details/causes").valueStream().map(cause -> cause.path("field").asString(""));
  }

  /** Returns for how long a 429 asks its sender to wait, or zero. */
  public Duration retryAfter() {
    return code == 429
        ? Failure.refused(code, null, body.toString().getBytes(UTF_8)).retryAfter()
        : Duration.ZERO;
  }

  public static Reply conflict() {
    return new Reply(409, JsonMapper.shared().createObjectNode().put("reason", "Conflict"));
  }

  /**
   * Returns the body, or throws what the client would, but without any value that the server
   * quotes.
   *
   * @param action such as "apply Secret 'shop/tls'"
   */
  public JsonNode orThrow(String action) {
    if (!isSuccess()) {
      throw refusal(action, MissingNode.getInstance(), "");
    }
    return body;
  }

  /**
   * Returns the exception that {@link #orThrow} would throw, with more detail.
   *
   * @param stored the object that a write was meant to change, whose values may be quoted too
   * @param advice sentences to end the message with, or nothing
   */
  public KubernetesClientException refusal(String action, JsonNode stored, String advice) {
    Status status =
        write == null
            ? new StatusBuilder()
                .withReason(printable(body.path("reason").asString("")))
                .withMessage(ServerMessage.shown(code, body.path("message").asString("")))
                .build()
            : ServerMessage.ofWrite(
                body, new Redaction(write.isAboutSecrets(), List.of(write.content(), stored)));
    String said = status.getMessage().isEmpty() ? "" : " It says '" + status.getMessage() + "'.";
    String message = ("Cannot " + action + " (" + code + ")." + said + " " + advice).strip();
    return new KubernetesClientException(
        message, code, status.edit().withCode(code).withMessage(message).build());
  }
}
