package io.github.kubeinformer.internal.reconcile.children;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.github.kubeinformer.internal.client.wire.AppliedFields;
import io.github.kubeinformer.internal.reconcile.write.Address;
import io.github.kubeinformer.internal.reconcile.write.Applier;
import io.github.kubeinformer.internal.reconcile.write.Json;
import io.github.kubeinformer.internal.reconcile.write.Writer;
import java.util.HashSet;
import java.util.List;
import java.util.Optional;
import java.util.Set;
import java.util.function.Consumer;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Changes which reconcilers have a share in one existing child: this one takes over the fields of
 * an earlier name, or gives up its own. Call its methods within {@link Writer#retrying}.
 */
record FieldManagers(Writer writer, Applier self, Provenance child) {

  /**
   * Makes the fields of these earlier names, and of the manager that all reconcilers once shared,
   * this reconciler's. Its next apply then removes those that it no longer sets. Returns the child.
   *
   * <p>The earlier names' marks stay until that apply, so a run that ends in between is repeated.
   */
  JsonNode takeOver(List<Mark> earlier) {
    Set<String> managers = new HashSet<>(Set.of(Applier.SHARED_MANAGER));
    earlier.forEach(mark -> managers.add(mark.applier().manager()));
    if (managers.stream().noneMatch(child.applied()::has) || child.copied()) {
      return child.object();
    }
    managers.add(self.manager());
    return rewrite(
        child.object(),
        entries -> {
          ObjectNode merged = Json.object();
          for (JsonNode entry : entries) {
            if (managers.contains(AppliedFields.managerOf(entry))) {
              merge(merged, entry);
            }
          }
          entries.removeIf(entry -> managers.contains(AppliedFields.managerOf(entry)));
          entries.add(merged.put("manager", self.manager()));
        });
  }

  /** Removes this reconciler's fields and mark from a child that others go on having. */
  JsonNode withdraw() {
    JsonNode base = takeOver(List.of());
    // Our fields stay as nobody's if another reconciler relies on them, or the child is invalid
    // without.
    boolean frozen = child.ownersMarks().stream().anyMatch(mark -> mark.terms().once());
    JsonNode rest =
        (frozen ? Optional.<JsonNode>empty() : applyNothing(base))
            .orElseGet(
                () ->
                    rewrite(
                        base,
                        entries ->
                            entries.removeIf(
                                entry -> AppliedFields.managerOf(entry).equals(self.manager()))));
    return writer.patch(child.address(), rest, withoutMarks(rest, List.of(self)));
  }

  /** An apply leaves a mark that a restore has given another manager. */
  static JsonNode withoutMarks(JsonNode object, List<Applier> appliers) {
    return Json.withMetadata(
        object,
        metadata -> {
          if (metadata.get("annotations") instanceof ObjectNode annotations) {
            appliers.forEach(applier -> annotations.remove(applier.annotation()));
          }
        });
  }

  /** Returns nothing if the child would be invalid. */
  private Optional<JsonNode> applyNothing(JsonNode base) {
    Address address = child.address();
    ObjectNode nothing =
        Json.withMetadata(base, metadata -> metadata.retain("name", "namespace"))
            .retain("metadata")
            .put("apiVersion", address.type().apiVersion())
            .put("kind", address.type().kind());
    try {
      return Optional.of(writer.apply(address, base, nothing));
    } catch (KubernetesClientException refusal) {
      if (refusal.getCode() != 422) {
        throw refusal;
      }
      return Optional.empty();
    }
  }

  /** No cache has all of the {@code managedFields}, which a patch can only replace whole. */
  private JsonNode rewrite(JsonNode base, Consumer<ArrayNode> change) {
    ArrayNode entries = Json.object().putArray("managedFields");
    writer.stored(child.address()).at("/metadata/managedFields").forEach(entries::add);
    change.accept(entries);
    if (entries.isEmpty()) {
      // The server takes an empty list for no change.
      entries.addObject();
    }
    return writer.patch(
        child.address(),
        base,
        Json.withMetadata(base, metadata -> metadata.set("managedFields", entries)));
  }

  private static void merge(ObjectNode into, JsonNode more) {
    more.forEachEntry(
        (name, value) -> {
          if (value.isObject()) {
            merge(into.withObjectProperty(name), value);
          } else {
            into.set(name, value);
          }
        });
  }
}
