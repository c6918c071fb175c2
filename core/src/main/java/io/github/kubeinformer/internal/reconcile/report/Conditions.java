package io.github.kubeinformer.internal.reconcile.report;

import io.github.kubeinformer.TerminalReconcileException;
import io.github.kubeinformer.internal.client.Reply;
import io.github.kubeinformer.internal.reconcile.write.Address;
import io.github.kubeinformer.internal.reconcile.write.Json;
import io.github.kubeinformer.internal.reconcile.write.Memos;
import io.github.kubeinformer.internal.reconcile.write.StatusWrites;
import io.github.kubeinformer.internal.reconcile.write.WriteMemo;
import io.github.kubeinformer.internal.reconcile.write.Writer;
import io.github.kubeinformer.internal.support.Timer;
import java.time.temporal.ChronoUnit;
import java.util.Optional;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ArrayNode;
import tools.jackson.databind.node.MissingNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Keeps one reconciler's condition in the status of its objects.
 *
 * @param type the condition's
 * @param setsGeneration the status itself gets an {@code observedGeneration} too
 */
public record Conditions(String type, boolean setsGeneration, Timer timer) {

  private static final int MOST_TRIES = 5;
  private static final String PLAIN_MESSAGE = "See the log.";
  private static final String LIST = "conditions";
  private static final String GENERATION = "observedGeneration";

  static JsonNode find(JsonNode status, String type) {
    return status
        .path(LIST)
        .valueStream()
        .filter(condition -> condition.path("type").asString("").equals(type))
        .findFirst()
        .orElse(MissingNode.getInstance());
  }

  /**
   * Returns the status that the user has given, with what is ours as it was stored. A status that
   * was built anew lacks our condition. Its conditions only add to the stored ones, and remove
   * nobody's.
   */
  public JsonNode keepIn(JsonNode given, JsonNode stored) {
    ObjectNode kept = given instanceof ObjectNode object ? object.deepCopy() : Json.object();
    if (find(given, type).isMissingNode()) {
      copy(stored.deepCopy(), kept, LIST);
      given.path(LIST).forEach(condition -> put(kept, condition));
    } else if (!find(stored, type).isMissingNode()) {
      put(kept, find(stored, type));
    }
    if (setsGeneration) {
      copy(stored, kept, GENERATION);
    }
    return kept.isEmpty() && stored.isMissingNode() ? stored : kept;
  }

  /** Returns a status with the verdict on a generation. Others' conditions stay as they are. */
  public JsonNode with(JsonNode status, Verdict verdict, long generation) {
    JsonNode old = find(status, type);
    String value = verdict.good() ? "True" : "False";
    boolean same = old.path("status").asString("").equals(value) && old.has("lastTransitionTime");
    ObjectNode condition =
        Json.object()
            .put("type", type)
            .put("status", value)
            .put("reason", verdict.reason())
            .put("message", verdict.message())
            .put(
                "lastTransitionTime",
                same
                    ? old.path("lastTransitionTime").asString()
                    : timer.now().truncatedTo(ChronoUnit.SECONDS).toString());
    ObjectNode changed = status instanceof ObjectNode object ? object.deepCopy() : Json.object();
    if (generation > 0) {
      // Parsed, so that it compares equal to the server's number.
      JsonNode number = JsonMapper.shared().readTree(Long.toString(generation));
      condition.set(GENERATION, number);
      if (setsGeneration) {
        changed.set(GENERATION, number);
      }
    }
    put(changed, condition);
    return changed;
  }

  /**
   * Writes the verdict on a generation of the run's object, unless the object has it or has gone.
   */
  public void write(Writer writer, Memos memos, Verdict verdict, long generation) {
    Address address = writer.primary();
    Optional<JsonNode> object = Optional.of(writer.primaryJson());
    Verdict sent = verdict;
    for (int tries = 1; object.isPresent(); tries++) {
      JsonNode stored = object.get().path("status");
      JsonNode wanted = with(stored, sent, generation);
      if (isAlike(wanted, stored)
          || memos.holds(address.ofPart("condition"), memoOf(verdict, generation, stored))) {
        return;
      }
      Reply reply =
          writer.tryPatch(
              address,
              object.get(),
              Json.object().set("status", Json.patch(stored, wanted)),
              "status");
      if (reply.code() == 422 && !sent.message().equals(PLAIN_MESSAGE)) {
        // The resource's schema may be stricter about these words than Kubernetes' own is.
        sent = new Verdict(verdict.good(), verdict.reason(), PLAIN_MESSAGE);
      } else if ((reply.code() == 404 || reply.code() == 409) && tries < MOST_TRIES) {
        object = writer.fetchPrimary();
        if (reply.code() == 404 && object.isPresent()) {
          throw StatusWrites.noSubresource(address);
        }
      } else {
        JsonNode result = writer.accept(address, "write the condition of", reply).path("status");
        checkStored(address, result);
        memos.put(address.ofPart("condition"), memoOf(verdict, generation, result));
        return;
      }
    }
  }

  private void checkStored(Address object, JsonNode status) {
    if (find(status, type).isMissingNode()) {
      throw new TerminalReconcileException(
          "The server drops the conditions of "
              + object
              + ". In its CustomResourceDefinition, add 'conditions' to the schema of the status.");
    }
  }

  /** A model class may leave an empty message out. */
  private boolean isAlike(JsonNode wanted, JsonNode stored) {
    JsonNode old = find(stored, type);
    return wanted.path(GENERATION).equals(stored.path(GENERATION))
        && find(wanted, type)
            .propertyStream()
            .allMatch(
                field -> field.getValue().asString().equals(old.path(field.getKey()).asString("")));
  }

  private WriteMemo memoOf(Verdict verdict, long generation, JsonNode status) {
    return new WriteMemo(
        Json.digest(Json.object().put(verdict.toString(), generation)),
        Json.digest(
            JsonMapper.shared()
                .createArrayNode()
                .add(find(status, type).toString())
                .add(status.path(GENERATION).toString())));
  }

  private static void put(ObjectNode status, JsonNode condition) {
    ArrayNode all = status.get(LIST) instanceof ArrayNode list ? list : status.putArray(LIST);
    int at = all.valueStream().toList().indexOf(find(status, condition.path("type").asString("")));
    if (at < 0) {
      all.add(condition);
    } else {
      all.set(at, condition);
    }
  }

  private static void copy(JsonNode from, ObjectNode to, String field) {
    if (from.has(field)) {
      to.set(field, from.path(field));
    } else {
      to.remove(field);
    }
  }
}
