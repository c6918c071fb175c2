package io.github.kubeinformer.internal.realserver;

import io.github.kubeinformer.controlplane.Etcd;
import io.github.kubeinformer.internal.client.Reply;
import io.github.kubeinformer.internal.client.Request;
import io.github.kubeinformer.internal.client.resource.Content;
import io.github.kubeinformer.internal.client.resource.ResourceType;
import io.github.kubeinformer.internal.client.resource.Target;
import io.github.kubeinformer.internal.testcluster.Calls;
import io.github.kubeinformer.internal.testcluster.Entry;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import tools.jackson.databind.node.ObjectNode;

/**
 * The metadata of the real server's objects, whichever client wrote them. etcd's keys tell which
 * resources have changed, so only those are listed again. Thread-safe.
 */
final class Inventory {
  private static final String ACCEPT =
      "application/json;as=PartialObjectMetadataList;g=meta.k8s.io;v=v1";

  /** The built-in resources that are not stored under their plural. */
  private static final Map<String, String> FOLDERS =
      Map.of(
          "endpoints", "services/endpoints",
          "ingresses", "ingress",
          "nodes", "minions",
          "replicationcontrollers", "controllers",
          "services", "services/specs");

  /** A list, and the keys that its resource had when it was made. */
  private record Listed(Map<String, Long> keys, List<Entry> objects) {}

  private final Etcd etcd;
  private final Calls calls;
  private final long began;

  // Guarded by this.
  private final Map<Target, Listed> listed = new HashMap<>();
  private Etcd.Keys keys;

  /** The keys from the start. They are most of all, so they are read again only if one goes. */
  private final Map<String, Long> first;

  /** The server is to have only its own objects as yet. */
  Inventory(Etcd etcd, Calls calls) {
    this.etcd = etcd;
    this.calls = calls;
    this.keys = etcd.keysChangedAfter(0);
    this.first = new HashMap<>(keys.changed());
    this.began = keys.revision();
  }

  /** Returns the server's version. The other methods answer for this one or a later one. */
  synchronized long refresh() {
    if (etcd.revision() != keys.revision()) {
      keys = etcd.keysChangedAfter(began);
      first.keySet().removeAll(keys.changed().keySet());
      keys.changed().putAll(first);
      if (keys.changed().size() != keys.total()) {
        keys = etcd.keysChangedAfter(0);
        first.entrySet().retainAll(keys.changed().entrySet());
      }
    }
    return keys.revision();
  }

  /** Tells whether it has an object that was written after the server started. */
  synchronized boolean isTouched(ResourceType type) {
    return keysOf(type).values().stream().anyMatch(changed -> changed > began);
  }

  List<Entry> all(ResourceType type) {
    return of(new Target(type, "", "", "", Content.METADATA));
  }

  synchronized List<Entry> of(Target target) {
    Map<String, Long> now = keysOf(target.type());
    Listed last = listed.get(target);
    if (now.isEmpty()) {
      return List.of();
    } else if (last != null && last.keys().equals(now)) {
      return last.objects();
    }
    Reply reply = calls.send(Request.get(target.path(), target.query()).with("Accept", ACCEPT));
    if (reply.code() == 404) {
      // It has just ceased to be served.
      return List.of();
    }
    List<Entry> objects =
        reply
            .orThrow("list " + target)
            .path("items")
            .valueStream()
            .map(item -> Entry.of(target.type(), (ObjectNode) item))
            .toList();
    // A later list may have an object that comes and goes, and leaves the keys as they were.
    if (reply.body().at("/metadata/resourceVersion").asLong(0) == keys.revision()) {
      listed.put(target, new Listed(now, objects));
    }
    return objects;
  }

  private Map<String, Long> keysOf(ResourceType type) {
    Map<String, Long> found = new HashMap<>(under(type.group() + "/" + type.plural()));
    if (!type.group().contains(".") || type.group().endsWith(".k8s.io")) {
      found.putAll(under(FOLDERS.getOrDefault(type.plural(), type.plural())));
    }
    return found;
  }

  /** The character after the slash is the zero. */
  private Map<String, Long> under(String folder) {
    return keys.changed().subMap("/registry/" + folder + "/", "/registry/" + folder + "0");
  }
}
