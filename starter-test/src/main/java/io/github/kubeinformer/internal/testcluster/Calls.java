package io.github.kubeinformer.internal.testcluster;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.github.kubeinformer.internal.client.ApiServer;
import io.github.kubeinformer.internal.client.Reply;
import io.github.kubeinformer.internal.client.Request;
import io.github.kubeinformer.internal.support.VirtualTimer;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The requests that a test's cluster makes of its own accord. Thread-safe. */
public final class Calls {
  private static final Duration PATIENCE = Duration.ofSeconds(30);

  private final ApiServer server;

  public Calls(KubernetesClient client) {
    // Only the probes of a watch use the timer.
    server = new ApiServer(client, "", new VirtualTimer());
  }

  public Reply send(Request request) {
    return server.call(request, PATIENCE);
  }

  public Optional<Entry> get(Entry like) {
    Reply reply = send(Request.get(like.path(), Map.of()));
    return reply.code() == 404
        ? Optional.empty()
        : Optional.of(Entry.of(like.type(), (ObjectNode) reply.orThrow("get " + like)));
  }

  /** Allows no grace period, since no kubelet would end it. Returns whether it was there. */
  boolean delete(Entry object, String propagation) {
    ObjectNode options =
        JsonMapper.shared()
            .createObjectNode()
            .put("propagationPolicy", propagation)
            .put("gracePeriodSeconds", 0);
    if (!object.uid().isEmpty()) {
      options.putObject("preconditions").put("uid", object.uid());
    }
    return unlessOvertaken(object, Request.delete(object.path(), options));
  }

  /** Deletes an object, and passes over its finalizers. */
  public void remove(Entry object) {
    if (!object.finalizers().isEmpty()) {
      patchMetadata(object, JsonMapper.shared().createObjectNode().putNull("finalizers"));
    }
    if (delete(object, "Background") && object.isNamespace()) {
      finish(Entry.named(object.type(), object.key()));
    }
  }

  /** Sets a list in the metadata, unless the object has changed. */
  void setMetadata(Entry object, String field, List<?> values) {
    Map<String, Object> metadata =
        Map.of("resourceVersion", object.metadata("resourceVersion"), field, values);
    patchMetadata(object, JsonMapper.shared().valueToTree(metadata));
  }

  public void patchMetadata(Entry object, JsonNode metadata) {
    JsonNode patch = JsonMapper.shared().createObjectNode().set("metadata", metadata);
    unlessOvertaken(object, Request.mergePatch(object.path(), patch));
  }

  /** Tells the server that a terminating namespace is empty. */
  void finish(Entry namespace) {
    ObjectNode emptied = JsonMapper.shared().createObjectNode();
    emptied.put("apiVersion", "v1").put("kind", "Namespace").putObject("spec");
    emptied.set("metadata", namespace.json().path("metadata"));
    unlessOvertaken(namespace, Request.replace(namespace.path("finalize"), emptied));
  }

  private boolean unlessOvertaken(Entry object, Request request) {
    Reply reply = send(request);
    if (reply.code() == 404 || reply.code() == 409) {
      return false;
    }
    reply.orThrow("delete " + object);
    return true;
  }
}
