package io.github.kubeinformer.internal.embedded;

import io.github.kubeinformer.internal.testcluster.Entry;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** An answer other than success. Its message quotes no content. */
final class Refusal extends RuntimeException {
  private static final long serialVersionUID = 1;
  private static final Logger log = LoggerFactory.getLogger(Refusal.class);

  private final int code;
  private final String reason;
  private final String name;

  private Refusal(int code, String reason, String message, String name) {
    super(message);
    this.code = code;
    this.reason = reason;
    this.name = name;
  }

  static Refusal badRequest(String message) {
    return new Refusal(400, "BadRequest", message, "");
  }

  static Refusal notServed() {
    return new Refusal(404, "NotFound", "the server could not find the requested resource", "");
  }

  static Refusal notFound(Entry object) {
    return about(object, 404, "NotFound", "not found");
  }

  static Refusal conflict(Entry object, String why) {
    return about(object, 409, "Conflict", "cannot be written: " + why);
  }

  static Refusal invalid(Entry object, String why) {
    return about(object, 422, "Invalid", "is invalid: " + why);
  }

  static Refusal about(Entry object, int code, String reason, String what) {
    return new Refusal(code, reason, object + " " + what, object.key().name());
  }

  /** It is logged too, since the application may swallow the answer. */
  static Refusal beyondUs(String what) {
    String message =
        "The embedded cluster cannot do %s faithfully. Use a real server, with @InformerTest(realServer = true) or the setting informer-test.real-server=true."
            .formatted(what);
    log.warn(message);
    return new Refusal(501, "NotImplemented", message, "");
  }

  int code() {
    return code;
  }

  ObjectNode status() {
    ObjectNode status = status("Failure").put("code", code).put("reason", reason);
    status.put("message", getMessage()).putObject("details").put("name", name);
    return status;
  }

  static ObjectNode status(String outcome) {
    return JsonMapper.shared()
        .createObjectNode()
        .put("apiVersion", "v1")
        .put("kind", "Status")
        .put("status", outcome);
  }
}
