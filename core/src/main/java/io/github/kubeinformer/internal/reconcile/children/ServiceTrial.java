package io.github.kubeinformer.internal.reconcile.children;

import java.util.List;
import java.util.Set;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/**
 * Prepares the dry run for a Service that is to be recreated. As it stands, that dry run misleads:
 * the server counts the live Service's node ports as taken, and does not check whether a cluster IP
 * is free.
 */
record ServiceTrial(ObjectNode desired, JsonNode live) {
  private static final String NODE_PORT = "nodePort";
  private static final String HEALTH_CHECK_PORT = "healthCheckNodePort";

  boolean asksForAnotherAddress() {
    return !addressesOf(live).containsAll(addressesOf(desired));
  }

  /**
   * Returns the desired Service without the node ports that the deletion will free. A port that is
   * used wrongly stays in, so that the server refuses the dry run and nothing is deleted.
   */
  ObjectNode withoutHeldPorts() {
    ObjectNode trial = desired.deepCopy();
    for (String field : List.of(NODE_PORT, HEALTH_CHECK_PORT)) {
      for (JsonNode holder : trial.path("spec").findParents(field)) {
        int number = holder.path(field).asInt(0);
        if (allows(field) && usersOf(number, live).findAny().isPresent() && hasOneUse(number)) {
          ((ObjectNode) holder).remove(field);
        }
      }
    }
    return trial;
  }

  private boolean allows(String field) {
    String type = desired.at("/spec/type").asString("");
    return field.equals(NODE_PORT)
        ? Set.of("NodePort", "LoadBalancer").contains(type)
        : type.equals("LoadBalancer")
            && desired.at("/spec/externalTrafficPolicy").asString("").equals("Local");
  }

  /** The TCP and UDP entries of one port may share a node port. */
  private boolean hasOneUse(int number) {
    return usersOf(number, desired).map(user -> user.path("port")).distinct().count() == 1;
  }

  private static Stream<JsonNode> usersOf(int number, JsonNode service) {
    return Stream.of(NODE_PORT, HEALTH_CHECK_PORT)
        .flatMap(
            field ->
                service.path("spec").findParents(field).stream()
                    .filter(holder -> holder.path(field).asInt(0) == number));
  }

  private static List<String> addressesOf(JsonNode service) {
    return Stream.concat(
            Stream.of(service.at("/spec/clusterIP")), service.at("/spec/clusterIPs").valueStream())
        .map(address -> address.asString(""))
        .filter(address -> !address.isEmpty() && !address.equals("None"))
        .toList();
  }
}
