package io.github.kubeinformer.internal.reconcile.children;

import io.fabric8.kubernetes.api.model.DeletionPropagation;
import io.github.kubeinformer.TerminalReconcileException;
import io.github.kubeinformer.internal.client.resource.BuiltIns;
import io.github.kubeinformer.internal.reconcile.write.Address;
import io.github.kubeinformer.internal.reconcile.write.Json;
import java.util.Set;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;

/** How a child is deleted so that another can take its place, with nothing lost or run twice. */
final class Replacement {
  private Replacement() {}

  /**
   * Returns what is to become of the objects that the old child owns.
   *
   * @param why the server's refusal of the change
   * @throws TerminalReconcileException if something could be lost
   */
  static DeletionPropagation of(Address child, JsonNode live, JsonNode desired, String why) {
    JsonNode spec = live.path("spec");
    String resource = child.type().toString();
    if (resource.equals("services") && hasFixedAddress(desired.path("spec"))) {
      throw new TerminalReconcileException(
          why
              + " It is not recreated with a fixed cluster IP or node port, since the server cannot"
              + " tell beforehand whether that is free. Delete the Service yourself, or leave them"
              + " to the server.");
    } else if (resource.equals("statefulsets.apps") && takesOverPods(spec, desired.path("spec"))) {
      return DeletionPropagation.ORPHAN;
    } else if (resource.equals("statefulsets.apps") && deletesClaims(spec)) {
      throw new TerminalReconcileException(
          why
              + " It is not recreated, since its claims would be deleted with it. Keep its selector"
              + " and the names of its claim templates, and set replicas. Or first apply"
              + " whenDeleted: Retain, with no other change.");
    }
    // In the foreground, an object stays until its pods have gone.
    boolean mayHavePods =
        spec.has("template") || spec.has("jobTemplate") || !BuiltIns.hasGroup(child.type().group());
    return mayHavePods ? DeletionPropagation.FOREGROUND : DeletionPropagation.BACKGROUND;
  }

  private static boolean hasFixedAddress(JsonNode spec) {
    return Stream.concat(Stream.of(spec.path("clusterIP")), spec.path("clusterIPs").valueStream())
            .anyMatch(address -> !Set.of("", "None").contains(address.asString("")))
        || Stream.concat(
                Stream.of(spec.path("healthCheckNodePort")),
                spec.path("ports").valueStream().map(port -> port.path("nodePort")))
            .anyMatch(port -> port.asInt(0) != 0);
  }

  /** Without {@code replicas}, the new StatefulSet would scale down to one pod. */
  private static boolean takesOverPods(JsonNode old, JsonNode next) {
    return next.has("replicas")
        && old.path("selector").equals(next.path("selector"))
        && claimsOf(old).equals(claimsOf(next));
  }

  private static boolean deletesClaims(JsonNode spec) {
    return !claimsOf(spec).isEmpty()
        && spec.at("/persistentVolumeClaimRetentionPolicy/whenDeleted")
            .asString("")
            .equals("Delete");
  }

  private static Set<String> claimsOf(JsonNode spec) {
    return spec.path("volumeClaimTemplates")
        .valueStream()
        .map(claim -> Json.metadata(claim, "name"))
        .collect(Collectors.toSet());
  }
}
