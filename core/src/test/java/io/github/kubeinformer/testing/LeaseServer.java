package io.github.kubeinformer.testing;

import io.fabric8.kubernetes.client.http.HttpRequest;
import java.util.Map;
import java.util.TreeMap;
import java.util.stream.Collectors;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The Leases of a simulated API server, with its rules for versions. */
public final class LeaseServer {

  public record Answer(int code, String body) {}

  private record Stored(ObjectNode lease, String text) {}

  private final Map<String, Stored> leases = new TreeMap<>();
  private long version;

  public int size() {
    return leases.size();
  }

  public Answer handle(HttpRequest request) {
    String name = request.uri().getPath().replaceFirst(".*/leases/?", "");
    Stored known = leases.get(name);
    if (request.method().equals("GET")) {
      return name.isEmpty()
          ? new Answer(
              200,
              leases.values().stream()
                  .filter(stored -> stored.lease().path("metadata").has("labels"))
                  .map(Stored::text)
                  .collect(Collectors.joining(",", "{\"items\":[", "]}")))
          : known == null ? new Answer(404, "{}") : new Answer(200, known.text());
    }
    ObjectNode body = (ObjectNode) JsonMapper.shared().readTree(request.bodyString());
    if (request.method().equals("POST")) {
      name = body.at("/metadata/name").asString();
      return leases.containsKey(name) ? new Answer(409, "{}") : store(name, body);
    } else if (known == null) {
      return new Answer(404, "{}");
    } else if (!known
        .lease()
        .at("/metadata/resourceVersion")
        .equals(body.findValue("resourceVersion"))) {
      return new Answer(409, "{}");
    } else if (request.method().equals("DELETE")) {
      leases.remove(name);
      return new Answer(200, "{}");
    }
    // Each patch has every field.
    return store(name, body);
  }

  /** Writes a Lease as somebody else would. */
  public void put(String name, String json) {
    store(name, (ObjectNode) JsonMapper.shared().readTree(json));
  }

  private Answer store(String name, ObjectNode lease) {
    lease
        .withObjectProperty("metadata")
        .put("name", name)
        .put("resourceVersion", Long.toString(++version));
    leases.put(name, new Stored(lease, lease.toString()));
    return new Answer(200, lease.toString());
  }
}
