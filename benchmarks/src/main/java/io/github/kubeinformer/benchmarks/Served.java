package io.github.kubeinformer.benchmarks;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.nio.charset.StandardCharsets;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Generated objects with what a server would add: a UID, a version and {@code managedFields}. */
final class Served {
  /** Every version has as many digits as this one, so that it can be changed in place. */
  static final long FIRST_VERSION = 100_000_000;

  private static final String VERSION = "\"resourceVersion\":\"";

  private Served() {}

  static List<byte[]> of(Stream<ObjectNode> pods) {
    Dice dice = new Dice(4);
    return pods.map(
            pod -> {
              ObjectNode metadata = pod.withObjectProperty("metadata");
              ObjectNode written = fields(pod.deepCopy().without("status"));
              ObjectNode reported = fields(pod.deepCopy().retain("status"));
              String created = pod.at("/status/startTime").asString("2026-10-01T00:00:00Z");
              metadata
                  .put("uid", dice.uid())
                  .put("resourceVersion", "" + FIRST_VERSION)
                  .put("generation", 1)
                  .put("creationTimestamp", created);
              metadata
                  .putArray("managedFields")
                  .add(manager("kube-controller-manager", created, written))
                  .add(manager("kubelet", created, reported));
              return JsonMapper.shared().writeValueAsBytes(pod);
            })
        .collect(Collectors.toCollection(ArrayList::new));
  }

  static byte[] atVersion(byte[] pod, long version) {
    byte[] digits = Long.toString(version).getBytes(UTF_8);
    byte[] changed = pod.clone();
    int at = new String(pod, StandardCharsets.ISO_8859_1).indexOf(VERSION) + VERSION.length();
    System.arraycopy(digits, 0, changed, at, digits.length);
    return changed;
  }

  private static ObjectNode manager(String name, String time, ObjectNode fields) {
    return JsonMapper.shared()
        .createObjectNode()
        .put("manager", name)
        .put("operation", "Update")
        .put("apiVersion", "v1")
        .put("time", time)
        .put("fieldsType", "FieldsV1")
        .set("fieldsV1", fields);
  }

  /** Lists are opaque, except those whose items have a name or a type. */
  private static ObjectNode fields(JsonNode value) {
    ObjectNode fields = JsonMapper.shared().createObjectNode();
    value.forEachEntry((name, member) -> fields.set("f:" + name, fields(member)));
    for (JsonNode item : value.isArray() ? value : List.<JsonNode>of()) {
      String key = item.has("name") ? "name" : "type";
      if (item.has(key) && !item.has("containerID")) {
        fields.set(
            "k:{\"" + key + "\":" + item.get(key) + "}",
            fields(item).set(".", JsonMapper.shared().createObjectNode()));
      }
    }
    return fields;
  }
}
