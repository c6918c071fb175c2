package io.github.kubeinformer.internal.transport;

import static io.github.kubeinformer.internal.text.Text.printable;

import io.fabric8.kubernetes.api.model.StatusBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/**
 * The whole answer to a request that was waited for.
 *
 * @param body a missing node if it is not JSON
 */
public record Reply(int code, JsonNode body) {

  public boolean isSuccess() {
    return code / 100 == 2 && body.isObject();
  }

  /** Tells whether a write may have been carried out although this is no success. */
  public boolean mayHideSuccess() {
    return !isSuccess() && code / 100 != 4;
  }

  /** Tells whether the server has found one field of the object invalid. */
  public boolean faults(String field) {
    return code == 422
        && body.at("/details/causes")
            .valueStream()
            .anyMatch(cause -> cause.path("field").asString("").equals(field));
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
    if (isSuccess()) {
      return body;
    }
    String said = ServerMessage.shownOfWrite(body);
    String message =
        "Cannot "
            + action
            + " ("
            + code
            + ")."
            + (said.isEmpty() ? "" : " It says '" + said + "'.");
    throw new KubernetesClientException(
        message,
        code,
        new StatusBuilder()
            .withCode(code)
            .withReason(printable(body.path("reason").asString("")))
            .withMessage(message)
            .build());
  }
}
