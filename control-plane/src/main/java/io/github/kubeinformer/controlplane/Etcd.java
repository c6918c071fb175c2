package io.github.kubeinformer.controlplane;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.io.IOException;
import java.io.InputStream;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.net.HttpURLConnection;
import java.net.Proxy;
import java.net.URI;
import java.util.Base64;
import java.util.Map;
import java.util.NavigableMap;
import java.util.TreeMap;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;

/** Requests to the etcd on a loopback port. Its revisions are the API server's versions. */
public record Etcd(int port) {
  private static final int PATIENCE_MILLIS = 60_000;

  /** As the start and the end of a range, a zero byte means every key. */
  private static final String ZERO = "AA==";

  /**
   * Keys at one revision, each with the revision of its last change.
   *
   * @param total how many there are, with those that were not asked for
   */
  public record Keys(long revision, NavigableMap<String, Long> changed, int total) {}

  public long revision() {
    return revisionOf(call("range", Map.of("key", ZERO)));
  }

  public Keys keysChangedAfter(long revision) {
    JsonNode range =
        call(
            "range",
            Map.of(
                "key",
                ZERO,
                "range_end",
                ZERO,
                "keys_only",
                true,
                "min_mod_revision",
                revision + 1));
    NavigableMap<String, Long> changed = new TreeMap<>();
    for (JsonNode pair : range.path("kvs")) {
      changed.put(
          new String(Base64.getDecoder().decode(pair.path("key").asString()), UTF_8),
          pair.path("mod_revision").asLong());
    }
    return new Keys(revisionOf(range), changed, range.path("count").asInt(0));
  }

  /** Writes a key that is outside the API server's own, which raises the revision of all. */
  public void put(String key, String value) {
    Base64.Encoder base64 = Base64.getEncoder();
    call(
        "put",
        Map.of(
            "key",
            base64.encodeToString(key.getBytes(UTF_8)),
            "value",
            base64.encodeToString(value.getBytes(UTF_8))));
  }

  /** Forgets the history before a revision. It refuses to be asked twice for one. */
  public void compact(long revision) {
    call("compaction", Map.of("revision", revision, "physical", true));
  }

  String url() {
    return "http://127.0.0.1:" + port;
  }

  private static long revisionOf(JsonNode answer) {
    return answer.at("/header/revision").asLong();
  }

  private JsonNode call(String action, Map<String, ?> body) {
    try {
      HttpURLConnection connection =
          (HttpURLConnection)
              URI.create(url() + "/v3/kv/" + action).toURL().openConnection(Proxy.NO_PROXY);
      connection.setReadTimeout(PATIENCE_MILLIS);
      connection.setDoOutput(true);
      try (OutputStream request = connection.getOutputStream()) {
        request.write(JsonMapper.shared().writeValueAsBytes(body));
      }
      try (InputStream answer = connection.getInputStream()) {
        return JsonMapper.shared().readTree(answer.readAllBytes());
      }
    } catch (IOException failure) {
      throw new UncheckedIOException(failure);
    }
  }
}
