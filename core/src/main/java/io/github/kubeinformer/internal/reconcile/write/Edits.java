package io.github.kubeinformer.internal.reconcile.write;

import io.fabric8.kubernetes.api.model.DeletionPropagation;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.github.kubeinformer.Reconciliation;
import io.github.kubeinformer.TerminalReconcileException;
import io.github.kubeinformer.internal.store.StoredObject;
import io.github.kubeinformer.internal.support.Text;
import java.util.Optional;
import java.util.function.Consumer;
import java.util.function.Supplier;
import org.springframework.util.function.SingletonSupplier;
import tools.jackson.databind.JsonNode;

/** Changes and deletes objects that the user names, whoever owns them. Thread-safe. */
public record Edits(RunContext run) {
  /** See {@link Reconciliation#edit}. {@code change} is the user's code. */
  public <R extends HasMetadata> R edit(R object, Consumer<R> change) {
    @SuppressWarnings("unchecked") // It is the argument's own class.
    Class<R> type = (Class<R>) object.getClass();
    JsonNode passed = identified(object, "edit");
    Located place = Located.of(run, passed, false);
    Address address = place.address();
    place.need(run, "", "get", "patch");
    Supplier<RuntimeException> gone = () -> run.writer().conflict(address, "edit", passed);
    JsonNode result =
        run.writer()
            .retrying(
                address,
                latest(place, passed).orElseThrow(gone),
                current -> patch(address, current, edited(current, type, change)))
            .orElseThrow(gone);
    return run.binding().bind(result, type);
  }

  /** See {@link Reconciliation#delete}. */
  public boolean delete(HasMetadata object, DeletionPropagation propagation) {
    JsonNode passed = identified(object, "delete");
    Located place = Located.of(run, passed, false);
    place.need(run, "", "get", "delete");
    if (Json.isDeleting(passed)) {
      return true;
    }
    Address address = place.address();
    boolean deleted =
        run.mayDelete("Not deleting " + address)
            && run.delete(address, passed, propagation, live -> isAsItWas(passed, live));
    if (deleted && address.isSameObject(run.owner().address())) {
      // A run's own write is no trigger, but this one is what the finalizer waits for.
      run.next().repeat(address, "was deleted by its last run");
    }
    return deleted;
  }

  /**
   * The user's class may hold only a part of the spec or data. If the kind has no generation to
   * vouch for the rest, any change may have been to that.
   */
  private static boolean isAsItWas(JsonNode passed, JsonNode live) {
    return Json.hasSameIntent(passed, live, false)
        || (Json.generation(passed) > 0 && Json.hasSameIntent(passed, live, true));
  }

  private JsonNode identified(HasMetadata object, String method) {
    JsonNode json = run.binding().toJson(object);
    if (Json.metadata(json, "uid").isEmpty() || Json.metadata(json, "resourceVersion").isEmpty()) {
      throw new TerminalReconcileException(
          "Cannot "
              + method
              + " "
              + Text.quoted(Json.key(json))
              + ", which has no UID or no resource version. Pass the object as an informer or the"
              + " run has returned it.");
    }
    return json;
  }

  /** Returns a stored state that is at least as new as the one that the user has. */
  private Optional<JsonNode> latest(Located place, JsonNode passed) {
    Address address = place.address();
    boolean isCachedWhole =
        Json.isOnlyMetadata(passed)
            || Selectors.keepsWhole(place.informer(), address.type().apiVersion());
    return run.writer()
        .lastReply(address)
        .or(
            () ->
                place
                    .informer()
                    .cache()
                    .get(address.key())
                    .filter(any -> isCachedWhole)
                    .map(StoredObject::tree))
        .filter(known -> Json.isLaterStateOf(passed, known))
        .or(() -> run.writer().fetch(address, Json.metadata(passed, "uid")));
  }

  private <R extends HasMetadata> JsonNode edited(
      JsonNode stored, Class<R> type, Consumer<R> change) {
    R copy = run.binding().bind(stored, type);
    JsonNode before = run.binding().toJson(copy);
    change.accept(copy);
    JsonNode edited = Merge.edit(stored, before, run.binding().toJson(copy));
    if (!edited.equals(stored)) {
      Merge.keepEmptiedLists(
          stored,
          edited,
          SingletonSupplier.of(() -> (JsonNode) run.binding().toJsonWithEmptyValues(copy))::obtain);
    }
    return edited;
  }

  private JsonNode patch(Address address, JsonNode current, JsonNode wanted) {
    if (wanted.equals(current)) {
      return current;
    }
    // The server may turn the new value into the stored one, as it turns 0.5 into 500m.
    Address part = address.ofPart("edit " + Json.fingerprint(Json.patch(current, wanted)));
    WriteLog.Digest digest = new WriteLog.Digest(0, Json.version(current));
    if (run.log().holds(part, digest)) {
      return current;
    }
    JsonNode result = run.writer().patch(address, current, wanted);
    JsonNode status = current.path("status");
    if (!wanted.path("status").equals(status) && result.path("status").equals(status)) {
      throw new TerminalReconcileException(
          "The server ignores an edit of the status of " + address + ". Use updateStatus.");
    } else if (Json.version(result) == Json.version(current)) {
      run.log().remember(part, digest);
    }
    if (address.isSameObject(run.owner().address())
        && Json.generation(result) != Json.generation(current)) {
      run.next().repeat(address, "got a new generation from its last run");
    }
    return result;
  }
}
