package io.github.kubeinformer.internal.embedded;

import static io.github.kubeinformer.internal.support.Text.printable;

import io.github.kubeinformer.internal.testcluster.Entry;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * The rules by which the real server deletes objects, or marks them for the collector. Confined to
 * the server's lock.
 *
 * @param options the request's {@code DeleteOptions}
 */
record Deletions(Storage storage, JsonNode options, boolean dryRun) {
  private static final Map<String, String> FINALIZERS =
      Map.of("Orphan", "orphan", "Foreground", "foregroundDeletion");

  /** Tells whether a write leaves nothing that holds a deleted object. */
  static boolean isOver(Entry object, String subresource) {
    return object.isDeleting()
        && object.finalizers().isEmpty()
        && (!object.isNamespace() || subresource.equals("finalize"));
  }

  /** Returns the object if it stays for now, and otherwise a status. */
  JsonNode delete(Entry live) {
    options
        .path("preconditions")
        .forEachEntry(
            (field, value) -> {
              if (!value.isNull() && !value.asString("").equals(live.metadata(field))) {
                throw Refusal.conflict(live, "the precondition on " + printable(field) + " failed");
              }
            });
    Set<String> finalizers = finalizersOf(live);
    if (finalizers.isEmpty() && !live.isNamespace()) {
      if (!dryRun) {
        storage.remove(live);
      }
      ObjectNode status = Refusal.status("Success");
      status
          .putObject("details")
          .put("name", live.key().name())
          .put("group", live.type().group())
          .put("kind", live.type().plural())
          .put("uid", live.uid());
      return status;
    }
    ObjectNode marked = live.json().deepCopy();
    ObjectNode metadata = marked.withObjectProperty("metadata").without("finalizers");
    finalizers.forEach(name -> metadata.withArrayProperty("finalizers").add(name));
    if (!live.isDeleting()) {
      metadata.put("deletionTimestamp", storage.now()).put("deletionGracePeriodSeconds", 0);
      if (metadata.has("generation")) {
        metadata.put("generation", metadata.path("generation").asInt() + 1);
      }
      if (live.isNamespace()) {
        marked.withObjectProperty("status").put("phase", "Terminating");
        marked.putObject("spec").putArray("finalizers").add("kubernetes");
      }
    }
    if (!dryRun && !marked.equals(live.json())) {
      storage.put(Entry.of(live.type(), marked), storage.ownersOf(live));
    }
    return marked;
  }

  private Set<String> finalizersOf(Entry live) {
    Set<String> finalizers = new LinkedHashSet<>(live.finalizers());
    String policy = options.path("propagationPolicy").asString("");
    boolean orphansByDefault =
        List.of("jobs.batch", "replicationcontrollers").contains(live.type().toString());
    if (policy.isEmpty() && options.path("orphanDependents").asBoolean(orphansByDefault)) {
      policy = "Orphan";
    }
    if (!policy.isEmpty()) {
      finalizers.removeAll(FINALIZERS.values());
      Optional.ofNullable(FINALIZERS.get(policy)).ifPresent(finalizers::add);
    }
    if (live.isCrd() && !storage.find(live::contains).isEmpty()) {
      finalizers.add(Entry.CRD_CLEAN_UP);
    }
    return finalizers;
  }
}
