package io.github.kubeinformer.test;

import static java.nio.charset.StandardCharsets.UTF_8;

import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.kubernetes.client.server.mock.crud.PatchHandler;
import io.fabric8.kubernetes.client.server.mock.crud.PutHandler;
import io.fabric8.mockwebserver.http.MockResponse;
import io.fabric8.mockwebserver.http.RecordedRequest;
import io.github.kubeinformer.internal.resource.FieldSelector;
import io.github.kubeinformer.internal.resource.LabelSelector;
import io.github.kubeinformer.internal.resource.ResourceType;
import io.github.kubeinformer.internal.text.Mistake;
import io.github.kubeinformer.internal.text.Text;
import java.net.URI;
import java.net.URLDecoder;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.util.StringUtils;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Answers the requests to the embedded server. */
final class Routes {
  private static final Pattern GROUP =
      Pattern.compile("/(?:api/(v1)|apis/([^/]+/[^/]+))(?:/(.+))?");

  /** A namespace's own subresources look like the collections inside it. */
  private static final Pattern RESOURCE =
      Pattern.compile(
          "(?:namespaces/([^/]+)/(?!status$|finalize$))?([^/]+)(?:/([^/]+)(/status)?)?");

  private final Catalog catalog;
  private final Storage storage;
  private final Watches watches;

  Routes(Catalog catalog, Storage storage, Watches watches) {
    this.catalog = catalog;
    this.storage = storage;
    this.watches = watches;
  }

  MockResponse answer(RecordedRequest request) {
    URI uri = URI.create(request.getPath());
    Matcher group = GROUP.matcher(uri.getPath());
    if (!group.matches()) {
      return uri.getPath().equals("/apis") ? ok(catalog.groups()) : notFound();
    }
    String apiVersion = Objects.requireNonNullElse(group.group(1), group.group(2));
    if (group.group(3) == null) {
      return catalog.resources(apiVersion).map(Routes::ok).orElseGet(Routes::notFound);
    }
    Matcher resource = RESOURCE.matcher(group.group(3));
    Optional<ResourceType> type =
        resource.matches() ? catalog.find(apiVersion, resource.group(2)) : Optional.empty();
    if (type.isEmpty()) {
      return notFound();
    }
    Map<String, String> parameters = parameters(uri);
    try {
      Query query =
          new Query(
              type.get(),
              Objects.toString(resource.group(1), ""),
              Objects.toString(resource.group(3), ""),
              LabelSelector.parse(parameters.getOrDefault("labelSelector", "")),
              FieldSelector.parse(parameters.getOrDefault("fieldSelector", "")));
      return "true".equals(parameters.get("watch"))
          ? watch(request, query, parameters)
          : act(request, uri.getRawPath(), query);
    } catch (Mistake malformed) {
      return status(400, malformed.description());
    }
  }

  private MockResponse act(RecordedRequest request, String path, Query query) {
    String contentType = Objects.toString(request.getHeader("Content-Type"), "");
    String body = request.getUtf8Body();
    return switch (request.method()) {
      case GET -> show(query, storage.find(query::matches));
      case POST -> storage.write(query.type(), storage.creator(), path, contentType, body, false);
      case PUT ->
          storage.write(query.type(), new PutHandler(storage), path, contentType, body, false);
      case PATCH -> patch(path, query, contentType, body);
      case DELETE -> {
        List<Entry> found = storage.find(query::matches);
        found.forEach(storage::delete);
        yield show(query, found);
      }
      default -> status(405, "The embedded cluster does not support this method.");
    };
  }

  /** A server-side apply is taken for a creation or a merge patch: no field has an owner here. */
  private MockResponse patch(String path, Query query, String contentType, String body) {
    boolean applies = contentType.startsWith("application/apply-patch");
    if (applies && storage.find(query::matches).isEmpty() && !path.endsWith("/status")) {
      return storage.write(
          query.type(),
          storage.creator(),
          Entry.collection(query.type(), query.namespace()),
          contentType,
          body,
          false);
    }
    return storage.write(
        query.type(),
        new PatchHandler(storage),
        path,
        applies ? PatchType.JSON_MERGE.getContentType() : contentType,
        body,
        false);
  }

  private MockResponse show(Query query, List<Entry> found) {
    if (!query.name().isEmpty()) {
      return found.isEmpty() ? notFound() : ok(query.show(found.get(0)));
    }
    ObjectNode list = query.versioned("List", storage.version());
    list.putArray("items").addAll(found.stream().map(query::show).toList());
    return ok(list);
  }

  private MockResponse watch(RecordedRequest request, Query query, Map<String, String> parameters) {
    if (request.getHeader("Upgrade") == null) {
      return status(400, "The embedded cluster serves watches over WebSocket only.");
    }
    long from = Text.number(parameters.get("resourceVersion"));
    boolean bookmarks = "true".equals(parameters.get("allowWatchBookmarks"));
    return new MockResponse()
        .withWebSocketUpgrade(
            from > 0
                ? watches.from(from, List.of(), query, bookmarks)
                : watches.from(storage.version(), storage.find(query::matches), query, bookmarks));
  }

  private static Map<String, String> parameters(URI uri) {
    return Stream.of(StringUtils.tokenizeToStringArray(uri.getRawQuery(), "&"))
        .map(pair -> pair.split("=", 2))
        .filter(pair -> pair.length == 2)
        .collect(
            Collectors.toMap(
                pair -> pair[0],
                pair -> URLDecoder.decode(pair[1], UTF_8),
                (first, second) -> first));
  }

  private static MockResponse ok(JsonNode body) {
    return new MockResponse()
        .setResponseCode(200)
        .setHeader("Content-Type", "application/json")
        .setBody(body.toString());
  }

  private static MockResponse notFound() {
    return status(404, "The embedded cluster has no such object or resource.");
  }

  private static MockResponse status(int code, String message) {
    return ok(JsonMapper.shared()
            .valueToTree(
                Map.of(
                    "apiVersion",
                    "v1",
                    "kind",
                    "Status",
                    "status",
                    "Failure",
                    "code",
                    code,
                    "message",
                    message)))
        .setResponseCode(code);
  }
}
