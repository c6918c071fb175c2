package io.github.kubeinformer.internal.requests;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.client.http.StandardHttpRequest;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.client.resource.Target;
import io.github.kubeinformer.internal.client.wire.AppliedFields;
import io.github.kubeinformer.internal.support.Text;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Objects;
import java.util.Set;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.MissingNode;

/**
 * One request of the application, in the terms by which the API server authorizes it.
 *
 * @param url the path alone
 * @param path its parts, which are all empty unless it names a resource
 * @param verb such as {@code list} or {@code update}, or else the HTTP method in lower case
 */
public record ApiCall(
    String cluster,
    String url,
    ApiPath path,
    Map<String, String> parameters,
    String verb,
    StandardHttpRequest request) {
  private static final ApiPath NO_RESOURCE = new ApiPath("", "", "", "", "");
  private static final Set<String> WRITES =
      Set.of("create", "update", "patch", "delete", "deletecollection");

  /** The objects of these groups are questions, which the server does not store. */
  private static final Set<String> REVIEWS =
      Set.of("authentication.k8s.io", "authorization.k8s.io");

  static ApiCall of(String cluster, StandardHttpRequest request) {
    String url = request.uri().getPath();
    ApiPath path = ApiPath.parse(url).filter(it -> !it.plural().isEmpty()).orElse(NO_RESOURCE);
    Map<String, String> parameters = ApiPath.parameters(request.uri());
    String method = request.method().toLowerCase(Locale.ROOT);
    boolean ofAll = path.name().isEmpty();
    boolean watches = List.of("true", "1").contains(parameters.getOrDefault("watch", ""));
    String verb =
        path.equals(NO_RESOURCE)
            ? method
            : switch (method) {
              case "post" -> "create";
              case "put" -> "update";
              case "patch" -> "patch";
              case "delete" -> ofAll ? "deletecollection" : "delete";
              default -> !ofAll ? "get" : watches ? "watch" : "list";
            };
    return new ApiCall(cluster, url, path, parameters, verb, request);
  }

  public boolean isAboutResource() {
    return !path.equals(NO_RESOURCE);
  }

  /** Tells whether it asks the server to store a change. A dry run does not. */
  public boolean isWrite() {
    return isAboutResource()
        && WRITES.contains(verb)
        && !REVIEWS.contains(path.group())
        && !parameters.containsKey("dryRun")
        && !(verb.startsWith("delete") && !body().path("dryRun").isEmpty());
  }

  /** Tells whether this is a write that the engine makes for a reconciler. */
  boolean isEngines() {
    return parameters.getOrDefault("fieldManager", "").startsWith(AppliedFields.MANAGER);
  }

  public boolean isApply() {
    return String.valueOf(request.getContentType()).contains("apply-patch");
  }

  public boolean isWatchOf(Target target) {
    return verb.equals("watch")
        && cluster.equals(target.cluster())
        && url.equals("/" + String.join("/", target.path()))
        && target.query().entrySet().stream()
            .allMatch(it -> it.getValue().equals(parameters.getOrDefault(it.getKey(), "")));
  }

  /** Returns a missing node unless the body is JSON. */
  public JsonNode body() {
    return json(Objects.requireNonNullElse(request.bodyString(), "").getBytes(UTF_8));
  }

  static JsonNode json(byte[] text) {
    try {
      return JsonMapper.shared().readTree(text);
    } catch (JacksonException notJson) {
      return MissingNode.getInstance();
    }
  }

  /** Shows no content. */
  @Override
  public String toString() {
    return verb + " " + Text.printable(url) + ObjectId.in(cluster);
  }
}
