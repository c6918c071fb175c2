package io.github.kubeinformer.internal.reconcile.write;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.PartialObjectMetadata;
import io.github.kubeinformer.TerminalReconcileException;
import io.github.kubeinformer.internal.store.StoredObject;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.ConcurrentHashMap;
import java.util.function.BinaryOperator;
import java.util.function.Supplier;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Writes statuses, as the difference from the stored state that the run has read. So fields that
 * the user's class lacks stay, and so do others' changes to other fields. Thread-safe.
 */
public final class StatusWrites {
  /**
   * What the library adds to the status of the run's own object.
   *
   * @param kept takes the user's status and the one that was read, and restores what is not the
   *     user's
   * @param added takes the whole status that is about to be written, and the object that gets it
   */
  public record Additions(BinaryOperator<JsonNode> kept, BinaryOperator<JsonNode> added) {
    public static final Additions NONE =
        new Additions((given, read) -> given, (status, object) -> status);
  }

  private static final String STATUS = "status";

  private final RunContext run;

  /**
   * For each object whose status the run has written, the state that the user's copy stands for.
   */
  private final Map<Address, JsonNode> copies = new ConcurrentHashMap<>(0);

  public StatusWrites(RunContext run) {
    this.run = run;
  }

  public void update(HasMetadata object, Additions ofOwner) {
    if (object instanceof PartialObjectMetadata) {
      throw new TerminalReconcileException(
          "An object of a metadata-only informer has no status to write. Remove metadata-only.");
    }
    JsonNode wanted = Json.withoutNulls(run.binding().toJson(object));
    Located place = Located.of(run, wanted, true);
    Address address = place.address();
    place.need(run, STATUS, "patch");
    place.need(run, "", "get");
    Additions additions = address.isSameObject(run.owner().address()) ? ofOwner : Additions.NONE;

    JsonNode base = baseOf(place, wanted);
    if (wanted.path(STATUS).equals(base.path(STATUS))) {
      return;
    }
    JsonNode before = storedPart(base, object.getClass());
    JsonNode after = additions.kept().apply(wanted.path(STATUS), before);
    if (before.equals(after)
        || run.log().holds(address.ofPart(STATUS), WriteLog.Digest.of(after, before))) {
      return;
    } else if (!isStateOf(wanted, base)) {
      // Without the state that the user began with, our changes cannot be told from others'.
      throw run.writer().conflict(address, "write the status of", wanted);
    }
    JsonNode ours = Merge.edit(base.path(STATUS), before, after);
    Merge.keepEmptiedLists(
        base.path(STATUS), ours, () -> run.binding().toJsonWithEmptyValues(object).path(STATUS));

    JsonNode written = write(address, base, ours, object.getClass(), additions);
    if (run.log().hasStep(address, Json.version(base), Json.version(written))) {
      object.getMetadata().setResourceVersion(Json.metadata(written, "resourceVersion"));
      copies.put(address, written);
    } else {
      copies.put(address, Json.with(base, STATUS, ours));
    }
    JsonNode stored = written.path(STATUS);
    if (stored.equals(additions.kept().apply(wanted.path(STATUS), stored))) {
      return;
    }
    // The server has pruned or added something, and would do so again.
    JsonNode result = storedPart(written, object.getClass());
    JsonNode asked = additions.kept().apply(wanted.path(STATUS), result);
    if (!result.equals(asked)) {
      run.log().remember(address.ofPart(STATUS), WriteLog.Digest.of(asked, result));
    }
  }

  /** Returns an object's status with what the class fills in, by a primitive or an initializer. */
  public JsonNode completed(JsonNode object, Class<? extends HasMetadata> type) {
    JsonNode bound = boundStatus(object, type);
    return Merge.edit(
        object.path(STATUS), withoutUnstored(bound.deepCopy(), object.path(STATUS)), bound);
  }

  /**
   * A new generation or a deletion is no conflict, since the status may hold the only copy of an
   * id. Nor is it one if the other side has merely stored what the class fills in.
   */
  private JsonNode write(
      Address address,
      JsonNode base,
      JsonNode ours,
      Class<? extends HasMetadata> type,
      Additions additions) {
    Supplier<RuntimeException> conflict =
        () -> run.writer().conflict(address, "write the status of", base);
    JsonNode latest =
        run.log().reply(address).filter(reply -> Json.isLaterStateOf(base, reply)).orElse(base);
    return run.writer()
        .changeStatus(
            address,
            latest,
            current ->
                additions
                    .added()
                    .apply(
                        Merge.combine(base.path(STATUS), ours, current.path(STATUS))
                            .or(
                                () ->
                                    Merge.combine(
                                        completed(base, type), ours, completed(current, type)))
                            .orElseThrow(conflict),
                        current))
        .orElseThrow(conflict);
  }

  /** Returns the state that the user's object was read from, or else the server's. */
  private JsonNode baseOf(Located place, JsonNode wanted) {
    Address address = place.address();
    return Stream.<Supplier<Optional<JsonNode>>>of(
            () -> Optional.ofNullable(copies.get(address)),
            () -> run.writer().lastReply(address),
            () ->
                Optional.of(run.owner())
                    .filter(owner -> owner.address().equals(address))
                    .flatMap(
                        owner ->
                            owner.states().stream()
                                .filter(known -> isStateOf(wanted, known))
                                .findFirst()),
            () -> place.informer().cache().get(address.key()).map(StoredObject::tree),
            () ->
                run.reads()
                    .stateRead(address.key(), Json.metadata(wanted, "uid"), Json.version(wanted))
                    .map(StoredObject::tree)
                    .filter(state -> !Json.isOnlyMetadata(state)))
        .flatMap(state -> state.get().stream())
        .filter(known -> isStateOf(wanted, known))
        .findFirst()
        .or(() -> run.writer().fetch(address))
        .orElseThrow(() -> run.writer().conflict(address, "write the status of", wanted));
  }

  /** An object that the user has built anew may name no version, and no UID. */
  private static boolean isStateOf(JsonNode wanted, JsonNode known) {
    return Stream.of("uid", "resourceVersion")
        .allMatch(
            field ->
                Json.metadata(wanted, field).isEmpty()
                    || Json.metadata(wanted, field).equals(Json.metadata(known, field)));
  }

  /** Returns as much of the stored status as the class can hold. */
  private JsonNode storedPart(JsonNode object, Class<? extends HasMetadata> type) {
    JsonNode stored = object.path(STATUS);
    return stored.isMissingNode() ? stored : withoutUnstored(boundStatus(object, type), stored);
  }

  private JsonNode boundStatus(JsonNode object, Class<? extends HasMetadata> type) {
    return Json.withoutNulls(run.binding().toJson(run.binding().bind(object, type)).path(STATUS));
  }

  private static JsonNode withoutUnstored(JsonNode bound, JsonNode stored) {
    if (stored.isMissingNode()) {
      return stored;
    } else if (bound instanceof ObjectNode object) {
      object.retain(stored.propertyNames());
      object.forEachEntry((name, value) -> withoutUnstored(value, stored.path(name)));
    }
    return bound;
  }
}
