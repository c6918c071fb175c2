package io.github.kubeinformer.internal.embedded;

import io.fabric8.kubernetes.client.dsl.base.PatchType;
import io.fabric8.mockwebserver.http.RecordedRequest;
import io.fabric8.zjsonpatch.JsonPatch;
import io.fabric8.zjsonpatch.JsonPatchException;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.requests.ApiPath;
import io.github.kubeinformer.internal.testcluster.Entry;
import java.util.Map;
import java.util.Objects;
import tools.jackson.core.JacksonException;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** Turns one POST, PUT, PATCH or DELETE into a write. Confined to the server's lock. */
final class WriteRequest {
  private final Storage storage;
  private final Traits traits;
  private final ApiPath path;
  private final Map<String, String> parameters;
  private final String contentType;
  private final JsonNode body;
  private final boolean dryRun;
  private final Writes writes;

  WriteRequest(
      Storage storage,
      Traits traits,
      ApiPath path,
      Map<String, String> parameters,
      RecordedRequest request) {
    this.storage = storage;
    this.traits = traits;
    this.path = path;
    this.parameters = parameters;
    contentType = Objects.toString(request.getHeader("Content-Type"), "").replaceFirst(";.*", "");
    try {
      body = JsonMapper.shared().readTree(Objects.toString(request.getUtf8Body(), ""));
    } catch (JacksonException notJson) {
      throw Refusal.beyondUs("a request whose body is not JSON");
    }
    dryRun =
        parameters.containsKey("dryRun")
            || (request.getMethod().equals("DELETE") && !body.path("dryRun").isEmpty());
    String agent = Objects.toString(request.getHeader("User-Agent"), "").replaceFirst("/.*", "");
    FieldOwners.Writer writer =
        new FieldOwners.Writer(
            parameters.getOrDefault("fieldManager", agent), isApply(), path.subresource());
    writes = new Writes(storage, traits, writer, dryRun);
  }

  JsonNode create() {
    Entry wanted = sent();
    if (!path.name().isEmpty() || (traits.type().namespaced() && path.namespace().isEmpty())) {
      throw Refusal.about(wanted, 405, "MethodNotAllowed", "cannot be created at this path");
    } else if (!wanted.metadata("resourceVersion").isEmpty()) {
      throw Refusal.about(wanted, 500, "", "is to be created, and so can have no resourceVersion");
    }
    return writes.create(wanted).json();
  }

  JsonNode replace() {
    Entry live = live();
    Entry wanted = sent();
    if (!wanted.uid().isEmpty() && !wanted.uid().equals(live.uid())) {
      throw Refusal.conflict(live, "the precondition on uid failed");
    } else if (!traits.isBuiltIn() && !isScale() && wanted.metadata("resourceVersion").isEmpty()) {
      throw Refusal.invalid(live, "metadata.resourceVersion must be specified for an update");
    }
    return update(live, wanted.json());
  }

  JsonNode patch() {
    if (isApply()) {
      return apply();
    }
    Entry live = live();
    JsonNode base = isScale() ? new Scale(traits.scale()).of(live) : live.json();
    Shape shape = isScale() ? Scale.SHAPE : traits.shape();
    JsonNode patched;
    if (contentType.equals(PatchType.JSON.getContentType())) {
      try {
        patched = JsonPatch.apply(body, base);
      } catch (JsonPatchException | IllegalArgumentException failed) {
        throw Refusal.invalid(live, "the JSON patch does not fit it");
      }
    } else if (contentType.equals(PatchType.JSON_MERGE.getContentType())) {
      patched = Merge.JSON.of(base, body, shape);
    } else if (contentType.equals(PatchType.STRATEGIC_MERGE.getContentType())
        && traits.isBuiltIn()) {
      patched = Merge.STRATEGIC.of(base, body, shape);
    } else {
      throw Refusal.about(live, 415, "UnsupportedMediaType", "takes no patch of this type");
    }
    return update(live, object(patched));
  }

  JsonNode delete(Entry live) {
    ObjectNode options = JsonMapper.shared().valueToTree(parameters);
    if (body instanceof ObjectNode given) {
      options.setAll(given);
    }
    return new Deletions(storage, options, dryRun).delete(live);
  }

  Entry live() {
    Entry named = Entry.named(traits.type(), new ResourceKey(path.namespace(), path.name()));
    return storage.get(named).orElseThrow(() -> Refusal.notFound(named));
  }

  private JsonNode apply() {
    Entry wanted = sent();
    if (isScale()) {
      throw Refusal.beyondUs("a server-side apply of a scale");
    } else if (!parameters.containsKey("fieldManager")) {
      throw Refusal.invalid(wanted, "an apply needs a fieldManager");
    } else if (!wanted.key().name().equals(path.name())) {
      throw Refusal.badRequest("The object's name is not that in the URL.");
    } else if (!body.at("/metadata/managedFields").isEmpty()) {
      throw Refusal.badRequest("metadata.managedFields must be nil");
    }
    return writes.apply(wanted, "true".equals(parameters.get("force"))).json();
  }

  private JsonNode update(Entry live, ObjectNode wanted) {
    Scale scale = new Scale(traits.scale());
    return isScale()
        ? scale.of(writes.update(live, scale.into(live, wanted)))
        : writes.update(live, wanted).json();
  }

  /** Returns the body, in the namespace of the path. */
  private Entry sent() {
    ObjectNode object = object(body);
    ObjectNode metadata = object.withObjectProperty("metadata");
    String namespace = metadata.path("namespace").asString("");
    if (path.namespace().isEmpty()) {
      metadata.remove("namespace");
    } else if (namespace.isEmpty() || namespace.equals(path.namespace())) {
      metadata.put("namespace", path.namespace());
    } else {
      throw Refusal.badRequest("The object's namespace is not that in the URL.");
    }
    return Entry.of(traits.type(), object);
  }

  private static ObjectNode object(JsonNode node) {
    if (node instanceof ObjectNode object && node.path("metadata").isObject()) {
      return object;
    }
    throw Refusal.badRequest("This is no object with metadata.");
  }

  private boolean isApply() {
    return contentType.equals(PatchType.SERVER_SIDE_APPLY.getContentType());
  }

  private boolean isScale() {
    return path.subresource().equals("scale");
  }
}
