package io.github.kubeinformer.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;

import java.net.URI;
import java.net.URLEncoder;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.StringJoiner;
import java.util.TreeMap;
import java.util.regex.Pattern;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;

/**
 * What to ask the server.
 *
 * @param query parameters with an empty value are left out
 * @param body null for a GET
 */
public record Request(
    List<String> path,
    Map<String, String> query,
    Map<String, String> headers,
    @Nullable Body body) {
  private static final String JSON = "application/json";
  private static final String APPLY = "application/apply-patch+yaml";

  /**
   * The characters that JSON leaves unescaped but YAML refuses or folds. The server reads an apply
   * as YAML, so they are escaped.
   */
  private static final Pattern NOT_IN_YAML =
      Pattern.compile("[\\x7f-\\x9f\\x{2028}\\x{2029}\\x{feff}\\x{fffe}\\x{ffff}]");

  record Body(String method, String type, String text) {}

  public static Request get(List<String> path, Map<String, String> query) {
    return new Request(path, query, Map.of("Accept", JSON), null);
  }

  public static Request create(List<String> path, JsonNode object) {
    return new Request(
        path, Map.of(), Map.of("Accept", JSON), new Body("POST", JSON, object.toString()));
  }

  public static Request replace(List<String> path, JsonNode object) {
    return new Request(
        path, Map.of(), Map.of("Accept", JSON), new Body("PUT", JSON, object.toString()));
  }

  public static Request mergePatch(List<String> path, JsonNode patch) {
    return new Request(
        path,
        Map.of(),
        Map.of("Accept", JSON),
        new Body("PATCH", "application/merge-patch+json", patch.toString()));
  }

  /**
   * The server's field validation would parse the body a second time, only to find duplicate keys,
   * which a tree cannot have. An apply of an unknown field is refused either way.
   */
  public static Request forcedApply(List<String> path, JsonNode object) {
    return new Request(
        path,
        Map.of("force", "true", "fieldValidation", "Ignore"),
        Map.of("Accept", JSON),
        new Body("PATCH", APPLY, asYaml(object.toString())));
  }

  private static String asYaml(String json) {
    // Most objects are plain ASCII, which is far quicker to tell than by the pattern.
    boolean isPlain = json.getBytes(UTF_8).length == json.length() && json.indexOf(0x7f) < 0;
    return isPlain
        ? json
        : NOT_IN_YAML
            .matcher(json)
            .replaceAll(one -> "\\\\u%04x".formatted((int) one.group().charAt(0)));
  }

  public static Request delete(List<String> path, JsonNode options) {
    return new Request(
        path, Map.of(), Map.of("Accept", JSON), new Body("DELETE", JSON, options.toString()));
  }

  public boolean isApply() {
    return body != null && body.type().equals(APPLY);
  }

  public boolean isAboutSecrets() {
    return path.size() > 4 && path.get(0).equals("api") && path.get(4).equals("secrets");
  }

  JsonNode content() {
    return body == null ? MissingNode.getInstance() : JsonMapper.shared().readTree(body.text());
  }

  public boolean isDeletion() {
    return body != null && body.method().equals("DELETE");
  }

  public Request withParameter(String name, String value) {
    Map<String, String> changed = new TreeMap<>(query);
    changed.put(name, value);
    return new Request(path, changed, headers, body);
  }

  public Request with(String header, String value) {
    Map<String, String> changed = new HashMap<>(headers);
    changed.put(header, value);
    return new Request(path, query, changed, body);
  }

  URI uri(String root) {
    StringJoiner parameters = new StringJoiner("&", "?", "").setEmptyValue("");
    query.forEach(
        (name, value) -> {
          if (!value.isEmpty()) {
            parameters.add(name + "=" + encode(value));
          }
        });
    StringBuilder uri = new StringBuilder(root);
    path.forEach(segment -> uri.append('/').append(encode(segment)));
    return URI.create(uri.append(parameters).toString());
  }

  private static String encode(String text) {
    return URLEncoder.encode(text, UTF_8).replace("+", "%20");
  }
}
