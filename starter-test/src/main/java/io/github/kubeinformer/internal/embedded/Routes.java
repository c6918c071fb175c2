package io.github.kubeinformer.internal.embedded;

import static io.github.kubeinformer.internal.support.Text.printable;

import io.fabric8.mockwebserver.http.MockResponse;
import io.fabric8.mockwebserver.http.RecordedRequest;
import io.github.kubeinformer.internal.client.resource.FieldSelector;
import io.github.kubeinformer.internal.client.resource.LabelSelector;
import io.github.kubeinformer.internal.client.resource.ResourceType;
import io.github.kubeinformer.internal.requests.ApiPath;
import io.github.kubeinformer.internal.support.ConfigurationException;
import io.github.kubeinformer.internal.support.Text;
import io.github.kubeinformer.internal.testcluster.Catalog;
import io.github.kubeinformer.internal.testcluster.Entry;
import java.net.URI;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.regex.Pattern;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.node.ObjectNode;

/** Answers the requests to the embedded server. Confined to the server's lock. */
final class Routes {
  /** Their objects are questions, which the server answers and does not store. */
  private static final Pattern REVIEWS =
      Pattern.compile("(authentication|authorization)\\.k8s\\.io/.*");

  private final Catalog catalog;
  private final Storage storage;
  private final Watches watches;

  Routes(Catalog catalog, Storage storage, Watches watches) {
    this.catalog = catalog;
    this.storage = storage;
    this.watches = watches;
  }

  MockResponse answer(RecordedRequest request) {
    try {
      return route(request, URI.create(request.getPath()));
    } catch (Refusal refusal) {
      return reply(refusal.code(), refusal.status());
    } catch (ConfigurationException malformed) {
      return reply(400, Refusal.badRequest(malformed.description()).status());
    } catch (JacksonException misshapen) {
      return reply(400, Refusal.badRequest("A field has the wrong type.").status());
    }
  }

  private MockResponse route(RecordedRequest request, URI uri) {
    DiscoveryDocuments discovery = new DiscoveryDocuments(catalog);
    if (uri.getPath().equals("/apis")) {
      return reply(200, discovery.groups());
    } else if (uri.getPath().equals("/api")) {
      return reply(200, discovery.coreVersions());
    } else if (uri.getPath().equals("/openapi/v3")) {
      // With no schemas in either version, kubectl validates nothing instead of giving up.
      return reply(200, discovery.noSchemas());
    } else if (uri.getPath().equals("/openapi/v2")) {
      return new MockResponse()
          .setResponseCode(200)
          .setHeader("Content-Type", "application/octet-stream")
          .setBody("");
    } else if (uri.getPath().equals("/livez") || uri.getPath().equals("/readyz")) {
      return new MockResponse().setResponseCode(200).setBody("ok");
    }
    ApiPath path =
        ApiPath.parse(uri.getPath())
            .filter(parsed -> !REVIEWS.matcher(parsed.apiVersion()).matches())
            .orElseThrow(() -> Refusal.beyondUs(Text.quoted(uri.getPath())));
    if (path.plural().isEmpty()) {
      return reply(200, discovery.resources(path.apiVersion()).orElseThrow(Refusal::notServed));
    }
    ResourceType type =
        catalog
            .find(path.apiVersion(), path.plural())
            .filter(found -> found.namespaced() || path.namespace().isEmpty())
            .orElseThrow(Refusal::notServed);
    Traits traits = new Traits(type, catalog.definitionOf(type));
    Map<String, String> parameters = ApiPath.parameters(uri);
    Query query =
        new Query(
            type,
            path.namespace(),
            path.name(),
            LabelSelector.parse(parameters.getOrDefault("labelSelector", "")),
            FieldSelector.parse(parameters.getOrDefault("fieldSelector", "")));
    checkSubresource(traits, path.subresource());
    checkQuery(traits, query, parameters);
    if ("true".equals(parameters.get("watch"))) {
      return watch(request, query, parameters);
    }
    boolean creates =
        request.getMethod().equals("POST")
            || (request.getMethod().equals("PATCH") && storage.find(query::matches).isEmpty());
    return reply(creates ? 201 : 200, act(request, path, traits, query, parameters));
  }

  private JsonNode act(
      RecordedRequest request,
      ApiPath path,
      Traits traits,
      Query query,
      Map<String, String> parameters) {
    WriteRequest write = new WriteRequest(storage, traits, path, parameters, request);
    boolean ofAll = path.name().isEmpty();
    return switch (request.getMethod()) {
      case "GET" ->
          ofAll
              ? list(query, storage.find(query::matches))
              : path.subresource().equals("scale")
                  ? new Scale(traits.scale()).of(write.live())
                  : write.live().json();
      case "POST" -> write.create();
      case "PUT" -> write.replace();
      case "PATCH" -> write.patch();
      case "DELETE" -> {
        if (!ofAll) {
          yield write.delete(write.live());
        }
        List<Entry> found = storage.find(query::matches);
        found.forEach(write::delete);
        yield list(query, found);
      }
      default -> throw Refusal.beyondUs("the method " + printable(request.getMethod()));
    };
  }

  private static void checkSubresource(Traits traits, String name) {
    boolean served =
        switch (name) {
          case "" -> true;
          case "status" -> traits.hasStatus();
          case "scale" -> traits.scale().isObject();
          case "finalize" -> traits.is("Namespace");
          default -> false;
        };
    // Only a CRD can tell that the real server would not serve it either.
    if (!served && (name.equals("status") || traits.definition().isObject())) {
      throw Refusal.notServed();
    } else if (!served) {
      throw Refusal.beyondUs("the subresource " + Text.quoted(traits.type() + "/" + name));
    }
  }

  private void checkQuery(Traits traits, Query query, Map<String, String> parameters) {
    query
        .fields()
        .mayMatch(
            field -> {
              if (!traits.isSelectable(field)) {
                throw Refusal.badRequest(
                    "field label not supported: %s. If your cluster supports it, use @InformerTest(realServer = true)."
                        .formatted(printable(field)));
              }
              return Optional.empty();
            });
    if ("Exact".equals(parameters.get("resourceVersionMatch"))
        || "true".equals(parameters.get("sendInitialEvents"))) {
      throw Refusal.beyondUs("a list at an earlier version, or a streaming one,");
    }
    String version = query.type().version();
    if (traits.needsConversion()
        && !storage
            .find(it -> !it.type().version().equals(version) && query.matches(it))
            .isEmpty()) {
      throw Refusal.beyondUs("a conversion between the versions of " + printable(query.type()));
    }
  }

  private JsonNode list(Query query, List<Entry> found) {
    ObjectNode list = query.versioned("List", storage.version());
    list.putArray("items").addAll(found.stream().map(query::show).toList());
    return list;
  }

  private MockResponse watch(RecordedRequest request, Query query, Map<String, String> parameters) {
    if (request.getHeader("Upgrade") == null) {
      throw Refusal.badRequest("The embedded cluster serves watches over WebSocket only.");
    }
    long from = Text.number(parameters.get("resourceVersion"));
    boolean bookmarks = "true".equals(parameters.get("allowWatchBookmarks"));
    return new MockResponse()
        .withWebSocketUpgrade(
            from > 0
                ? watches.from(from, List.of(), query, bookmarks)
                : watches.from(storage.version(), storage.find(query::matches), query, bookmarks));
  }

  private static MockResponse reply(int code, JsonNode body) {
    return new MockResponse()
        .setResponseCode(code)
        .setHeader("Content-Type", "application/json")
        .setBody(body.toString());
  }
}
