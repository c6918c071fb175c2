package io.github.kubeinformer.benchmarks;

import java.util.Base64;
import java.util.List;
import java.util.Map;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The resources that are measured, and their seeded objects. */
enum Kind {
  PODS("", "pods", "Pod"),
  CONFIG_MAPS("", "configmaps", "ConfigMap"),
  WIDGETS("acme.test", "widgets", "Widget"),
  SITES("acme.test", "sites", "Site"),
  INGRESSES("networking.k8s.io", "ingresses", "Ingress"),
  SERVICES("", "services", "Service"),
  SLICES("discovery.k8s.io", "endpointslices", "EndpointSlice"),
  SECRETS("", "secrets", "Secret");

  final String group;
  final String plural;
  final String kind;

  Kind(String group, String plural, String kind) {
    this.group = group;
    this.plural = plural;
    this.kind = kind;
  }

  String apiVersion() {
    return group.isEmpty() ? "v1" : group + "/v1";
  }

  String path(String namespace) {
    return (group.isEmpty() ? "/api/" : "/apis/")
        + apiVersion()
        + "/namespaces/"
        + namespace
        + "/"
        + plural;
  }

  Stream<ObjectNode> objects(int count) {
    Dice dice = new Dice(3);
    return switch (this) {
      case PODS -> Pods.services(count);
      case CONFIG_MAPS, WIDGETS, SITES -> IntStream.range(0, count).mapToObj(i -> object(dice, i));
      case INGRESSES, SERVICES, SLICES, SECRETS ->
          IntStream.range(0, count).mapToObj(i -> Routes.object(this, dice, i));
    };
  }

  private ObjectNode object(Dice dice, int number) {
    Map<String, Object> metadata =
        Map.of(
            "namespace",
            "team-" + number % Pods.NAMESPACES,
            "name",
            "object-" + number,
            "labels",
            Map.of("number", "n" + number));
    if (this == CONFIG_MAPS) {
      return JsonMapper.shared()
          .valueToTree(
              Map.of(
                  "metadata",
                  metadata,
                  "data",
                  Map.of("noise", Base64.getEncoder().encodeToString(dice.bytes(1536)))));
    }
    if (this == SITES) {
      Site.Spec spec =
          new Site.Spec(
              "registry.example.com/" + dice.word() + ":" + dice.below(40),
              1 + dice.below(5),
              dice.hex(16));
      return JsonMapper.shared().valueToTree(Map.of("metadata", metadata, "spec", spec));
    }
    List<Map<String, Object>> parts =
        Stream.generate(
                () ->
                    Map.<String, Object>of(
                        "id",
                        dice.uid(),
                        "supplier",
                        dice.word(),
                        "weight",
                        dice.below(100_000),
                        "due",
                        dice.time().toString()))
            .limit(1 + dice.below(8))
            .toList();
    return JsonMapper.shared()
        .valueToTree(
            Map.of("metadata", metadata, "spec", Map.of("digest", dice.hex(64), "parts", parts)));
  }
}
