package io.github.kubeinformer.internal.testcluster;

import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.resource.ResourceType;
import java.util.HashSet;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/**
 * Finishes deletions, as the controllers of a whole cluster would: those of owners, namespaces,
 * CRDs and pods. An API server alone only marks them. Confined to the test's thread.
 */
final class Collector {
  private static final String ORPHAN = "orphan";
  private static final String FOREGROUND = "foregroundDeletion";

  private final TestServer server;
  private final Calls calls;
  private final Set<String> seen = new HashSet<>();

  /** Owners that a test's own objects name, and that it never made. They are taken to exist. */
  private final Set<String> imagined = new HashSet<>();

  private Map<String, Entry> byUid = Map.of();
  private long collectedAt = -1;

  Collector(TestServer server, Calls calls) {
    this.server = server;
    this.calls = calls;
  }

  void imagineOwnersOf(Entry object) {
    object.owners().stream()
        .map(Collector::uid)
        .filter(uid -> !seen.contains(uid))
        .forEach(imagined::add);
  }

  void forget() {
    seen.clear();
    imagined.clear();
  }

  /** Takes the next step of each deletion, unless it has seen the server at this version. */
  void collect(long version) {
    if (version == collectedAt) {
      return;
    }
    byUid = new LinkedHashMap<>();
    server.objects().forEach(object -> byUid.put(object.uid(), object));
    seen.addAll(byUid.keySet());
    imagined.removeIf(seen::contains);
    for (Entry object : byUid.values()) {
      if (object.isDeleting()) {
        finish(object);
      } else {
        followOwners(object);
      }
    }
    collectedAt = version;
  }

  private void followOwners(Entry object) {
    List<JsonNode> staying = object.owners().stream().filter(it -> stays(it, object)).toList();
    if (staying.size() == object.owners().size()) {
      return;
    }
    boolean awaited = object.owners().stream().anyMatch(owner -> byUid.containsKey(uid(owner)));
    if (!staying.isEmpty()) {
      calls.setMetadata(object, "ownerReferences", staying);
    } else if (awaited && dependentsOf(object).findAny().isPresent()) {
      calls.delete(object, "Foreground");
    } else {
      calls.delete(object, "Background");
    }
  }

  /** An owner that cannot be looked up is taken to stay, as Kubernetes takes it. */
  private boolean stays(JsonNode reference, Entry object) {
    Optional<ResourceType> type =
        server
            .catalog()
            .typeOf(reference.path("apiVersion").asString(""), reference.path("kind").asString(""));
    if (type.isEmpty()) {
      // Its CRD may have gone just after it.
      return !seen.contains(uid(reference)) || byUid.containsKey(uid(reference));
    } else if (imagined.contains(uid(reference))
        || (type.get().namespaced() && !object.type().namespaced())) {
      return true;
    }
    ResourceKey key =
        new ResourceKey(
            type.get().namespaced() ? object.key().namespace() : "",
            reference.path("name").asString(""));
    return Optional.ofNullable(byUid.get(uid(reference)))
        .filter(owner -> owner.key().equals(key))
        // It may be the server's own, or newer than the list.
        .or(() -> calls.get(Entry.named(type.get(), key)))
        .filter(owner -> owner.uid().equals(uid(reference)))
        .filter(owner -> !(owner.isDeleting() && owner.finalizers().contains(FOREGROUND)))
        .isPresent();
  }

  private void finish(Entry object) {
    if (object.finalizers().contains(ORPHAN)) {
      List<Entry> dependents = dependentsOf(object).toList();
      for (Entry dependent : dependents) {
        calls.setMetadata(
            dependent,
            "ownerReferences",
            dependent.owners().stream().filter(it -> !uid(it).equals(object.uid())).toList());
      }
      releaseIf(dependents.isEmpty(), object, ORPHAN);
    } else if (object.finalizers().contains(FOREGROUND)) {
      releaseIf(
          dependentsOf(object)
              .flatMap(dependent -> dependent.owners().stream())
              .filter(owner -> uid(owner).equals(object.uid()))
              .noneMatch(owner -> owner.path("blockOwnerDeletion").asBoolean(false)),
          object,
          FOREGROUND);
    } else if (object.isNamespace() || object.isCrd()) {
      List<Entry> contents = byUid.values().stream().filter(object::contains).toList();
      contents.stream()
          .filter(it -> !it.isDeleting())
          .forEach(it -> calls.delete(it, "Background"));
      if (contents.isEmpty() && object.isNamespace()) {
        calls.finish(object);
      }
      releaseIf(contents.isEmpty(), object, Entry.CRD_CLEAN_UP);
    } else if (object.json().at("/metadata/deletionGracePeriodSeconds").asLong(0) > 0) {
      calls.delete(object, "Background");
    }
  }

  private void releaseIf(boolean done, Entry object, String finalizer) {
    if (done && object.finalizers().contains(finalizer)) {
      calls.setMetadata(
          object,
          "finalizers",
          object.finalizers().stream().filter(other -> !other.equals(finalizer)).toList());
    }
  }

  private Stream<Entry> dependentsOf(Entry owner) {
    return byUid.values().stream()
        .filter(object -> object.owners().stream().anyMatch(it -> uid(it).equals(owner.uid())));
  }

  private static String uid(JsonNode reference) {
    return reference.path("uid").asString("");
  }
}
