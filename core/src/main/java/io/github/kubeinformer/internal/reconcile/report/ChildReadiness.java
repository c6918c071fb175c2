package io.github.kubeinformer.internal.reconcile.report;

import io.github.kubeinformer.internal.client.resource.BuiltIns;
import io.github.kubeinformer.internal.reconcile.write.Json;
import java.util.Optional;
import java.util.function.BooleanSupplier;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;

/**
 * Tells whether an object has reached the state that its spec asks for, by the rules of kstatus.
 * Those accept a running Job, a failed Pod, and a StatefulSet with the strategy OnDelete and no
 * pods, but no next step could build on these.
 */
public final class ChildReadiness {

  /** The first reason why the object is not ready. */
  private @Nullable String cause;

  private final JsonNode spec;
  private final JsonNode status;
  private final long generation;

  private ChildReadiness(JsonNode object) {
    this.spec = object.path("spec");
    this.status = object.path("status");
    this.generation = Json.generation(object);
  }

  /**
   * Returns why the object is not ready, in words that quote none of its text.
   *
   * @param hasNoStatus tells whether its kind is known to have no status subresource
   */
  public static Optional<String> obstacleTo(JsonNode object, BooleanSupplier hasNoStatus) {
    ChildReadiness check = new ChildReadiness(object);
    check.require(!Json.isDeleting(object), "it is being deleted");
    check.require(!check.isOld(check.status), "its controller has not seen its latest generation");
    check.require(!check.isTrue("Stalled"), "it is stalled");
    check.require(!check.isTrue("Reconciling"), "it is being reconciled");
    String group = Json.groupOf(object.path("apiVersion").asString(""));
    switch (group + "/" + object.path("kind").asString("")) {
      case "apps/Deployment" -> check.deployment();
      case "apps/StatefulSet" -> check.statefulSet();
      case "apps/ReplicaSet" -> check.replicaSet();
      case "apps/DaemonSet" -> check.daemonSet();
      case "batch/Job" -> check.job();
      case "/Pod" -> check.pod();
      case "/PersistentVolumeClaim" ->
          check.require(check.status.path("phase").asString("").equals("Bound"), "it is not bound");
      case "/Service" ->
          check.require(
              !check.spec.path("type").asString("").equals("LoadBalancer")
                  || !check.spec.path("clusterIP").asString("").isEmpty(),
              "it has no cluster IP");
      case "apiextensions.k8s.io/CustomResourceDefinition" ->
          check.require(check.isTrue("Established"), "it is not established");
      default -> check.anyOther(BuiltIns.hasGroup(group) ? () -> true : hasNoStatus);
    }
    return Optional.ofNullable(check.cause);
  }

  private void deployment() {
    String progress = condition("Progressing").path("reason").asString("");
    require(!progress.equals("ProgressDeadlineExceeded"), "its progress deadline has passed");
    replicas("updatedReplicas", "availableReplicas", "readyReplicas");
    boolean hasDeadline =
        spec.path("progressDeadlineSeconds").asLong(Integer.MAX_VALUE) != Integer.MAX_VALUE;
    require(
        !hasDeadline || (isTrue("Progressing") && progress.equals("NewReplicaSetAvailable")),
        "its new ReplicaSet is not available");
    require(isTrue("Available"), "it is not available");
  }

  private void statefulSet() {
    replicas("readyReplicas");
    if (spec.at("/updateStrategy/type").asString("").equals("OnDelete")) {
      return;
    }
    JsonNode partition = spec.at("/updateStrategy/rollingUpdate/partition");
    if (partition.isNumber()) {
      atLeast(wantedReplicas() - partition.asLong(), "updatedReplicas");
    } else {
      atLeast(wantedReplicas(), "currentReplicas");
      require(
          status.path("currentRevision").equals(status.path("updateRevision")),
          "its update is under way");
    }
  }

  private void replicaSet() {
    require(!isTrue("ReplicaFailure"), "it cannot create its pods");
    replicas("fullyLabeledReplicas", "availableReplicas", "readyReplicas");
  }

  private void daemonSet() {
    require(
        status.has("observedGeneration") && status.has("desiredNumberScheduled"),
        "it has no status yet");
    atLeast(
        status.path("desiredNumberScheduled").asLong(0),
        "currentNumberScheduled",
        "updatedNumberScheduled",
        "numberAvailable",
        "numberReady");
  }

  private void job() {
    require(!isTrue("Failed"), "it has failed");
    require(isTrue("Complete"), "it has not completed");
  }

  private void pod() {
    String phase = status.path("phase").asString("");
    require(!phase.equals("Failed"), "it has failed");
    require(
        phase.equals("Succeeded") || (phase.equals("Running") && isTrue("Ready")),
        "its Ready condition is not true");
  }

  /** A custom resource needs evidence, since most report trouble in ways of their own. */
  private void anyOther(BooleanSupplier needsNoEvidence) {
    String type = condition("Ready").isMissingNode() ? "Available" : "Ready";
    if (!condition(type).isMissingNode()) {
      require(isTrue(type), "its " + type + " condition is not true");
      require(!isOld(condition(type)), "its " + type + " condition is of an older generation");
    } else if (cause == null) {
      require(
          needsNoEvidence.getAsBoolean(),
          "it has no Ready or Available condition. If its kind reports in another way, test its"
              + " status yourself, and call notReady");
    }
  }

  private long wantedReplicas() {
    return spec.path("replicas").asLong(1);
  }

  private void replicas(String... counts) {
    atLeast(wantedReplicas(), counts);
    atLeast(wantedReplicas(), "replicas");
    require(status.path("replicas").asLong(0) <= wantedReplicas(), "it still has old pods");
  }

  private void atLeast(long wanted, String... counts) {
    for (String count : counts) {
      require(status.path(count).asLong(0) >= wanted, "status." + count + " is too low");
    }
  }

  private boolean isOld(JsonNode statusOrCondition) {
    return generation > 0
        && statusOrCondition.path("observedGeneration").asLong(generation) != generation;
  }

  private JsonNode condition(String type) {
    return Conditions.find(status, type);
  }

  private boolean isTrue(String type) {
    return condition(type).path("status").asString("").equals("True");
  }

  private void require(boolean holds, String otherwise) {
    if (!holds && cause == null) {
      cause = otherwise;
    }
  }
}
