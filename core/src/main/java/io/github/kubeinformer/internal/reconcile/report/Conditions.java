package io.github.kubeinformer.internal.reconcile.report;

import io.fabric8.kubernetes.client.KubernetesClientException;
import io.github.kubeinformer.TerminalReconcileException;
import io.github.kubeinformer.internal.reconcile.write.Address;
import io.github.kubeinformer.internal.reconcile.write.Json;
import io.github.kubeinformer.internal.reconcile.write.RunContext;
import io.github.kubeinformer.internal.reconcile.write.WriteLog;
import io.github.kubeinformer.internal.support.Timer;
import java.time.temporal.ChronoUnit;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
import java.util.function.UnaryOperator;
import org.jspecify.annotations.Nullable;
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
  private static final String PLAIN_MESSAGE = "See the log.";
  private static final String LIST = "conditions";
  private static final String GENERATION = "observedGeneration";

  /** Tools that follow kstatus wait for {@code Ready}, and give up at once on this condition. */
  private static final String STALLED = "Stalled";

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
    ObjectNode changed = status instanceof ObjectNode object ? object.deepCopy() : Json.object();
    // Parsed, so that it compares equal to the server's number.
    JsonNode number =
        generation > 0 ? JsonMapper.shared().readTree(Long.toString(generation)) : null;
    put(changed, conditionOf(type, verdict.good(), verdict, number, status));
    if (number != null && setsGeneration) {
      changed.set(GENERATION, number);
    }
    JsonNode stalled = find(status, STALLED);
    if (type.equals("Ready") && verdict.stalled() && (stalled.isMissingNode() || isOurs(stalled))) {
      put(changed, conditionOf(STALLED, true, verdict, number, status));
    } else if (type.equals("Ready") && isOurs(stalled)) {
      changed.withArrayProperty(LIST).removeIf(stalled::equals);
    }
    return changed;
  }

  /**
   * Writes the verdict on the generation that the run was given, unless the object has it or has
   * gone.
   *
   * @param isHandedOver tells whether a state of the object is another controller's to report on
   * @param completed gives an object's status with any fields that its schema may require
   */
  public void write(
      RunContext run,
      Verdict verdict,
      Predicate<JsonNode> isHandedOver,
      UnaryOperator<JsonNode> completed) {
    Address address = run.owner().address();
    Address part = address.ofPart("condition");
    long generation = Json.generation(run.owner().given());
    JsonNode known = run.owner().latest();
    JsonNode stored = known.path("status");
    if (isAlike(with(stored, verdict, generation), stored)
        || run.log().holds(part, digestOf(verdict, generation, stored))) {
      return;
    }
    Function<Verdict, Optional<JsonNode>> send =
        words ->
            run.writer()
                .changeStatus(
                    address,
                    known,
                    current ->
                        isHandedOver.test(current)
                            ? current.path("status")
                            : with(
                                find(current.path("status"), type).isMissingNode()
                                    ? completed.apply(current)
                                    : current.path("status"),
                                words,
                                generation));
    Optional<JsonNode> written;
    try {
      written = send.apply(verdict);
    } catch (KubernetesClientException refusal) {
      if (refusal.getCode() != 422 || verdict.message().equals(PLAIN_MESSAGE)) {
        throw refusal;
      }
      // The resource's schema may be stricter about these words than Kubernetes' own is.
      written = send.apply(verdict.saying(PLAIN_MESSAGE));
    }
    if (written.isEmpty() || isHandedOver.test(written.get())) {
      return;
    }
    JsonNode result = written.get().path("status");
    if (find(result, type).isMissingNode()) {
      throw new TerminalReconcileException(
          "The server drops the conditions of "
              + address
              + ". In its CustomResourceDefinition, add 'conditions' to the schema of the status.");
    } else if (!isAlike(with(result, verdict, generation), result)) {
      run.log().remember(part, digestOf(verdict, generation, result));
    }
  }

  /** Returns a status with each value that is ever written, for a class to be tried on. */
  public List<JsonNode> samples() {
    JsonNode none = MissingNode.getInstance();
    return List.of(
        with(none, Verdict.RECONCILED, 1),
        with(none, Verdict.failure(Verdict.FAILED, "Some words.", true), 1),
        with(none, Verdict.bad("AnyOtherReason", ""), 1));
  }

  /** The user may keep a condition of this type too, with reasons of their own. */
  private static boolean isOurs(JsonNode stalled) {
    return Verdict.FAILURES.contains(stalled.path("reason").asString(""));
  }

  private ObjectNode conditionOf(
      String ofType,
      boolean isTrue,
      Verdict verdict,
      @Nullable JsonNode generation,
      JsonNode status) {
    JsonNode old = find(status, ofType);
    String value = isTrue ? "True" : "False";
    boolean same = old.path("status").asString("").equals(value) && old.has("lastTransitionTime");
    ObjectNode condition =
        Json.object()
            .put("type", ofType)
            .put("status", value)
            .put("reason", verdict.reason())
            .put("message", verdict.message())
            .put(
                "lastTransitionTime",
                same
                    ? old.path("lastTransitionTime").asString()
                    : timer.now().truncatedTo(ChronoUnit.SECONDS).toString());
    return generation == null ? condition : condition.set(GENERATION, generation);
  }

  /** A model class may leave an empty message out. */
  private boolean isAlike(JsonNode wanted, JsonNode stored) {
    JsonNode old = find(stored, type);
    return wanted.path(GENERATION).equals(stored.path(GENERATION))
        && wanted.path(LIST).size() == stored.path(LIST).size()
        && find(wanted, type)
            .propertyStream()
            .allMatch(
                field -> field.getValue().asString().equals(old.path(field.getKey()).asString("")));
  }

  private WriteLog.Digest digestOf(Verdict verdict, long generation, JsonNode status) {
    return WriteLog.Digest.of(
        Json.object().put(verdict.toString(), generation),
        Json.object().put(find(status, type).toString(), status.path(GENERATION).toString()));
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
