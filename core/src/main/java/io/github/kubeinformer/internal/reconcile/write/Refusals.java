package io.github.kubeinformer.internal.reconcile.write;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.github.kubeinformer.internal.client.Reply;
import io.github.kubeinformer.internal.client.Request;
import io.github.kubeinformer.internal.support.Text;
import java.util.List;
import java.util.Set;
import java.util.function.Supplier;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.MissingNode;

/** Turns the server's refusal of a write into an exception that says what to do about it. */
final class Refusals {

  private Refusals() {}

  /** {@code stored} asks the server for the object, with its {@code managedFields}. */
  static KubernetesClientException of(
      Reply reply, String action, String ownManager, Supplier<JsonNode> stored) {
    Request write = reply.write();
    boolean mayQuoteSecret =
        write != null && write.isAboutSecrets() && !Set.of(404, 409, 429).contains(reply.code());
    JsonNode live = MissingNode.getInstance();
    if (mayQuoteSecret || reply.code() == 422) {
      try {
        live = stored.get();
      } catch (KubernetesClientException unreadable) {
        if (mayQuoteSecret && !lacksRight(reply)) {
          // A webhook may have quoted content that we cannot recognize.
          return new Reply(reply.code(), MissingNode.getInstance()).refusal(action, live, "");
        }
      }
    }
    return reply.refusal(
        action,
        live,
        adviceOnGrants(reply) + adviceOnQuota(reply) + adviceOnManagers(reply, live, ownManager));
  }

  /** The server decides this before it reads any object. */
  private static boolean lacksRight(Reply reply) {
    return reply.code() == 403
        && messageOf(reply).matches("(?s)secrets \"[^\"]*\" is forbidden: User \".*");
  }

  /** Only a child that is to be recreated is tried out. */
  private static String adviceOnQuota(Reply reply) {
    Request write = reply.write();
    return write != null
            && write.query().containsKey("dryRun")
            && messageOf(reply).contains("exceeded quota")
        ? "The old child still counts, since the new one is tried out before the old one is"
            + " deleted. Raise the quota, or delete the old child yourself."
        : "";
  }

  private static String adviceOnGrants(Reply reply) {
    return reply.code() == 403 && messageOf(reply).contains("attempting to grant RBAC permissions")
        ? "To grant rights, this application must hold them itself, or have the verb escalate for a"
            + " role and bind for a binding. The generated roles include neither, so add the"
            + " rights that the child grants to your own."
        : "";
  }

  /**
   * An apply is valid by itself, and may still be invalid together with another manager's fields.
   */
  private static String adviceOnManagers(Reply reply, JsonNode live, String ownManager) {
    for (JsonNode cause : reply.body().at("/details/causes")) {
      String field = cause.path("field").asString("");
      String list = field.substring(0, Math.max(0, field.indexOf('[')));
      List<String> others =
          live.at("/metadata/managedFields")
              .valueStream()
              .filter(
                  entry ->
                      !list.isEmpty()
                          && !entry.at("/fieldsV1/f:" + list.replace(".", "/f:")).isMissingNode())
              .map(entry -> entry.path("manager").asString(""))
              .filter(manager -> !manager.equals(ownManager))
              .map(Text::quoted)
              .toList();
      if (!others.isEmpty()) {
        return "The list "
            + Text.printable(list)
            + " also has fields that were set by "
            + String.join(" and ", others)
            + ", which an apply keeps.";
      }
    }
    return "";
  }

  private static String messageOf(Reply reply) {
    return reply.body().path("message").asString("");
  }
}
