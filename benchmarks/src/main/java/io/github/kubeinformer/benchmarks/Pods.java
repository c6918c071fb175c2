package io.github.kubeinformer.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.UncheckedIOException;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.core.io.ClassPathResource;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * Seeded pods as a cluster has them, with the server's defaults and a kubelet's status: workloads
 * of 1 to 60 replicas, each with its own containers, in 50 namespaces on 500 nodes.
 */
final class Pods {
  static final int NAMESPACES = 50;

  private static final Pattern HOLE = Pattern.compile("@([a-zA-Z]+)");
  private static final List<Integer> REPLICAS = List.of(1, 1, 1, 2, 2, 3, 3, 5, 10, 20, 60);
  private static final List<String> CONDITIONS =
      List.of(
          "PodReadyToStartContainers", "Initialized", "Ready", "ContainersReady", "PodScheduled");

  private record Container(String name, String image, String digest, String json) {}

  private final Dice dice;
  private final String podTemplate = template("pod.json");
  private final String containerTemplate;

  private Pods(long seed, String containers) {
    dice = new Dice(seed);
    containerTemplate = template(containers);
  }

  static Stream<ObjectNode> services(int count) {
    return new Pods(1, "service-container.json").all(count);
  }

  /** Pods whose containers have little in common with those of {@link #services}. */
  static Stream<ObjectNode> batchJobs(int count) {
    return new Pods(2, "batch-container.json").all(count);
  }

  private Stream<ObjectNode> all(int count) {
    return Stream.generate(this::workload).flatMap(List::stream).limit(count);
  }

  private List<ObjectNode> workload() {
    String app = dice.word() + "-" + dice.word() + "-" + dice.below(1000);
    String revision = dice.hex(10);
    String owner = app + "-" + revision;
    String shared =
        fill(
            podTemplate,
            Map.of(
                "app",
                app,
                "revision",
                revision,
                "owner",
                owner,
                "ownerUid",
                dice.uid(),
                "namespace",
                "team-" + dice.below(NAMESPACES),
                "checksum",
                dice.uid()));
    List<Container> containers =
        Stream.of("app", "proxy")
            .limit(1 + dice.below(2))
            .map(name -> container(app, name))
            .toList();
    String template =
        fill(
            shared,
            Map.of(
                "containers",
                containers.stream().map(Container::json).collect(Collectors.joining(","))));
    return Stream.generate(() -> replica(template, owner, containers))
        .limit(dice.oneOf(REPLICAS))
        .toList();
  }

  private Container container(String app, String name) {
    String image =
        "registry.example.com/%s/%s:%d.%d".formatted(app, name, 1 + dice.below(9), dice.below(40));
    String env =
        Stream.generate(
                () ->
                    (dice.word() + "_" + dice.word()).toUpperCase(Locale.ROOT)
                        + dice.oneOf(List.of("_URL", "_MODE", "_ID")))
            .distinct()
            .limit(2 + dice.below(13))
            .map(
                variable ->
                    "{\"name\":\"%s\",\"value\":\"%s\"}"
                        .formatted(
                            variable,
                            dice.oneOf(
                                List.of(
                                    "http://" + dice.word() + "-" + dice.word() + ".svc:8080",
                                    dice.hex(16),
                                    "true",
                                    "" + dice.below(9999)))))
            .collect(Collectors.joining(","));
    return new Container(
        name,
        image,
        dice.hex(64),
        fill(
            containerTemplate,
            Map.of(
                "container",
                name,
                "app",
                app,
                "image",
                image,
                "env",
                env,
                "port",
                dice.oneOf(List.of(80, 3000, 8080, 8443, 9090)),
                "cpu",
                dice.oneOf(List.of("50m", "250m", "500m")),
                "memory",
                dice.oneOf(List.of("512Mi", "1Gi", "2Gi")))));
  }

  private ObjectNode replica(String template, String owner, List<Container> containers) {
    Instant started = dice.time();
    int node = dice.below(500);
    String conditions =
        CONDITIONS.stream()
            .map(
                type ->
                    "{'type':'%s','status':'True','lastProbeTime':null,'lastTransitionTime':'%s'}"
                        .formatted(type, started.plusSeconds(dice.below(30))))
            .collect(Collectors.joining(","));
    String statuses =
        containers.stream()
            .map(
                one ->
                    "{'name':'%s','state':{'running':{'startedAt':'%s'}},'lastState':{},'ready':true,'restartCount':0,'image':'%s','imageID':'%s@sha256:%s','containerID':'containerd://%s','started':true}"
                        .formatted(
                            one.name(),
                            started.plusSeconds(9),
                            one.image(),
                            one.image(),
                            one.digest(),
                            dice.hex(64)))
            .collect(Collectors.joining(","));
    return (ObjectNode)
        JsonMapper.shared()
            .readTree(
                fill(
                    template,
                    Map.of(
                        "name",
                        owner + "-" + dice.hex(8),
                        "token",
                        dice.hex(5),
                        "node",
                        node,
                        "started",
                        started,
                        "hostIp",
                        "192.0." + node / 250 + "." + (node % 250 + 1),
                        "podIp",
                        "10."
                            + dice.below(256)
                            + "."
                            + dice.below(256)
                            + "."
                            + (1 + dice.below(254)),
                        "conditions",
                        conditions.replace('\'', '"'),
                        "statuses",
                        statuses.replace('\'', '"'))));
  }

  /** Holes with no value stay, for a later call. */
  private static String fill(String template, Map<String, Object> values) {
    return HOLE.matcher(template)
        .replaceAll(
            hole ->
                Matcher.quoteReplacement(
                    String.valueOf(values.getOrDefault(hole.group(1), hole.group()))));
  }

  private static String template(String file) {
    try {
      return new ClassPathResource(file).getContentAsString(UTF_8);
    } catch (IOException unreadable) {
      throw new UncheckedIOException(unreadable);
    }
  }
}
