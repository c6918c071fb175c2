package io.github.kubeinformer.test;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.resource.ResourceType;
import java.net.URLEncoder;
import tools.jackson.databind.node.ObjectNode;

/** One state of an object in the embedded server. The JSON is never changed. */
record Entry(ResourceType type, ResourceKey key, ObjectNode json) {
  /** Its place in the server, whichever API version is asked for. */
  String address() {
    return type + "/" + key;
  }

  String path() {
    return collection(type, key.namespace()) + "/" + URLEncoder.encode(key.name(), UTF_8);
  }

  static String collection(ResourceType type, String namespace) {
    return (type.group().isEmpty() ? "/api/" : "/apis/")
        + type.apiVersion()
        + (namespace.isEmpty() ? "" : "/namespaces/" + namespace)
        + "/"
        + type.plural();
  }
}
