package io.github.kubeinformer.internal.reconcile.write;

import io.github.kubeinformer.internal.client.Reply;
import java.util.Optional;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Puts a finalizer on a run's object, and takes it off. A patch can only replace the whole list, so
 * each is conditional on the version whose list it has. Confined to the run.
 */
public record Finalizers(Writer writer) {
  private static final int MOST_TRIES = 5;

  /** Returns the object with it. */
  public JsonNode add(String name) {
    JsonNode object = writer.primaryJson();
    return writer.patch(
        writer.primary(),
        object,
        patchTo(Stream.concat(Json.finalizers(object).stream(), Stream.of(name))));
  }

  /** A conflict is dealt with here, since another run would clean up again. */
  public void remove(String name) {
    String uid = writer.primaryUid();
    Optional<JsonNode> held = Optional.of(writer.primaryJson());
    for (int tries = 1; held.isPresent(); tries++) {
      Reply reply =
          writer.tryPatch(
              writer.primary(),
              held.get(),
              patchTo(Json.finalizers(held.get()).stream().filter(other -> !other.equals(name))));
      if (reply.code() != 404 && (reply.code() != 409 || tries == MOST_TRIES)) {
        writer.accept(writer.primary(), "patch", reply);
        return;
      }
      held = fetch().filter(live -> holds(live, uid, name));
    }
  }

  /** Tells whether an object is the one with this UID, and has the finalizer. */
  private static boolean holds(JsonNode live, String uid, String name) {
    return Json.metadata(live, "uid").equals(uid) && Json.finalizers(live).contains(name);
  }

  /** Returns whatever the server has under the name of the run's object. */
  public Optional<JsonNode> fetch() {
    return writer.fetch(writer.primary());
  }

  /** Tells whether the run's object is known not to exist. */
  public boolean isGone() {
    return writer.isGone(writer.primary());
  }

  private static ObjectNode patchTo(Stream<String> finalizers) {
    ObjectNode patch = Json.object();
    finalizers.forEach(patch.putObject("metadata").putArray("finalizers")::add);
    return patch;
  }
}
