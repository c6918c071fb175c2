package io.github.kubeinformer.internal.reconcile.children;

import io.github.kubeinformer.internal.client.Reply;
import io.github.kubeinformer.internal.client.Request;
import io.github.kubeinformer.internal.client.wire.AppliedFields;
import io.github.kubeinformer.internal.reconcile.write.Address;
import io.github.kubeinformer.internal.reconcile.write.Applier;
import io.github.kubeinformer.internal.reconcile.write.Json;
import io.github.kubeinformer.internal.reconcile.write.RunContext;
import java.util.HashSet;
import java.util.List;
import java.util.Set;
import java.util.function.Consumer;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Changes which reconcilers have a share in one existing child: this one takes over the fields of
 * an earlier name, or gives up its own. Confined to the run.
 */
record FieldManagers(RunContext run, Provenance child) {

  /**
   * Makes the fields of these earlier names, and of the manager that all reconcilers once shared,
   * this reconciler's. Its next apply then removes those that it no longer sets. Returns the child.
   */
  JsonNode takeOver(List<Mark> earlier) {
    Set<String> managers = new HashSet<>(Set.of(Applier.SHARED_MANAGER));
    earlier.forEach(mark -> managers.add(mark.applier().manager()));
    if (managers.stream().noneMatch(child.applied()::has) || child.copied()) {
      return child.object();
    }
    managers.add(self().manager());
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
          entries.add(merged.put("manager", self().manager()));
        });
  }

  /** Removes this reconciler's fields and mark from a child that others go on having. */
  void withdraw(List<Mark> earlier) {
    Address address = child.address();
    JsonNode base = takeOver(earlier);
    ObjectNode nothing =
        Json.object()
            .put("apiVersion", address.type().apiVersion())
            .put("kind", address.type().kind());
    nothing.set(
        "metadata",
        ((ObjectNode) base.path("metadata").deepCopy())
            .retain("name", "namespace", "uid", "resourceVersion"));
    // Our fields stay as nobody's if another reconciler relies on them, or the child is invalid
    // without.
    boolean frozen = child.ownersMarks().stream().anyMatch(mark -> mark.terms().once());
    Reply reply =
        frozen ? null : run.writer().write(address, Request.forcedApply(address.path(), nothing));
    JsonNode rest =
        reply == null || reply.code() == 422
            ? rewrite(
                base,
                entries ->
                    entries.removeIf(
                        entry -> AppliedFields.managerOf(entry).equals(self().manager())))
            : run.writer().accept(address, "withdraw from", reply);
    dropMarks(rest, Stream.concat(Stream.of(self()), earlier.stream().map(Mark::applier)).toList());
  }

  /**
   * Removes marks that an apply has left, as it does if a restore has given them another manager.
   */
  JsonNode dropMarks(JsonNode object, List<Applier> appliers) {
    ObjectNode patch = Json.object();
    ObjectNode annotations = patch.putObject("metadata").putObject("annotations");
    appliers.stream()
        .map(Applier::annotation)
        .filter(object.at("/metadata/annotations")::has)
        .forEach(annotations::putNull);
    return annotations.isEmpty() ? object : run.writer().patch(child.address(), object, patch);
  }

  /** No cache has all of the {@code managedFields}, which a patch can only replace whole. */
  private JsonNode rewrite(JsonNode base, Consumer<ArrayNode> change) {
    ObjectNode patch = Json.object();
    ArrayNode entries = patch.putObject("metadata").putArray("managedFields");
    run.writer().managedFieldsOf(child.address()).forEach(entries::add);
    change.accept(entries);
    if (entries.isEmpty()) {
      // The server takes an empty list for no change.
      entries.addObject();
    }
    return run.writer().patch(child.address(), base, patch);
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

  private Applier self() {
    return run.applier();
  }
}
