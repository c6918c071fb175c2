package io.github.kubeinformer.test;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.client.server.mock.KubernetesAttributesExtractor;
import io.fabric8.kubernetes.client.server.mock.KubernetesCrudDispatcher;
import io.fabric8.kubernetes.client.server.mock.crud.KubernetesCrudDispatcherException;
import io.fabric8.kubernetes.client.server.mock.crud.KubernetesCrudDispatcherHandler;
import io.fabric8.kubernetes.client.server.mock.crud.PostHandler;
import io.fabric8.mockwebserver.crud.AttributeSet;
import io.fabric8.mockwebserver.http.MockResponse;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.resource.ResourceType;
import java.util.List;
import java.util.Map;
import java.util.Objects;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.Predicate;
import org.jspecify.annotations.Nullable;
import tools.jackson.databind.JsonNode;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/**
 * The embedded server's objects. fabric8's mock applies the writes; this notes what they change.
 * Guarded by the server's lock.
 */
final class Storage extends KubernetesCrudDispatcher {
  private static final String CRDS = "customresourcedefinitions.apiextensions.k8s.io";

  private final Catalog catalog;
  private final Watches watches;
  private final Map<String, Entry> entries = new TreeMap<>();
  private long version = requestResourceVersion();

  // Of the write that is under way.
  private @Nullable ResourceType writing;
  private boolean withStatus;

  Storage(Catalog catalog, Watches watches) {
    this.catalog = catalog;
    this.watches = watches;
  }

  long version() {
    return version;
  }

  List<Entry> find(Predicate<Entry> test) {
    return entries.values().stream().filter(test).toList();
  }

  Optional<Entry> get(ResourceType type, ResourceKey key) {
    return Optional.ofNullable(entries.get(type + "/" + key));
  }

  /** {@code whole} lets one write set the status with the rest. */
  MockResponse write(
      ResourceType type,
      KubernetesCrudDispatcherHandler verb,
      String path,
      String contentType,
      String body,
      boolean whole) {
    writing = type;
    withStatus = whole;

    try {
      return verb.handle(path, contentType, body);
    } catch (KubernetesCrudDispatcherException refusal) {
      return new MockResponse().setResponseCode(refusal.getCode()).setBody(refusal.toStatusBody());
    }
  }

  KubernetesCrudDispatcherHandler creator() {
    return new PostHandler((KubernetesAttributesExtractor) attributeExtractor, this);
  }

  /** Waits for finalizers. */
  void delete(Entry entry) {
    writing = entry.type();
    handleDelete(entry.path());
  }

  /** Passes over finalizers. */
  void remove(Entry entry) {
    Map.Entry<AttributeSet, String> found = findResource(getKey(entry.path()));
    if (found != null) {
      writing = entry.type();
      processEvent(entry.path(), found.getKey(), found.getKey(), null, null);
    }
  }

  @Override
  public boolean isStatusSubresourceEnabledForResource(String path) {
    return !withStatus && super.isStatusSubresourceEnabledForResource(path);
  }

  /** The mock's own would append to lists and keep nulls, against RFC 7386. */
  @Override
  public JsonNode merge(JsonNode base, String patch) {
    return merged(base.deepCopy(), JsonMapper.shared().readTree(patch));
  }

  private static JsonNode merged(JsonNode base, JsonNode patch) {
    if (!patch.isObject()) {
      return patch;
    }
    ObjectNode result =
        base instanceof ObjectNode object ? object : JsonMapper.shared().createObjectNode();
    patch.forEachEntry(
        (name, value) -> {
          if (value.isNull()) {
            result.remove(name);
          } else {
            result.set(name, merged(result.path(name), value));
          }
        });
    return result;
  }

  @Override
  public void processEvent(
      String path,
      AttributeSet request,
      @Nullable AttributeSet old,
      @Nullable GenericKubernetesResource resource,
      @Nullable String state) {
    Entry before = entry(map.get(old));
    Entry after = entry(state);
    if (Objects.equals(before, after)) {
      return;
    }
    Entry either = requireNonNull(after != null ? after : before);
    boolean isCrd = either.type().toString().equals(CRDS);
    if (isCrd && after == null) {
      find(entry -> entry.type().toString().equals(either.key().name())).forEach(this::remove);
    }

    super.processEvent(path, request, old, resource, state);
    entries.compute(either.address(), (same, earlier) -> after);
    version = requestResourceVersion(after);
    watches.changed(version, before, after);
    if (isCrd) {
      catalog.define(either.key().name(), after == null ? null : after.json());
      watches.endUnless(type -> catalog.serves(type.name()));
    }
  }

  /** The mock gives a deletion no version of its own. */
  private long requestResourceVersion(@Nullable Entry after) {
    return after == null
        ? requestResourceVersion()
        : after.json().at("/metadata/resourceVersion").asLong();
  }

  private @Nullable Entry entry(@Nullable String state) {
    if (state == null) {
      return null;
    }
    ObjectNode json = (ObjectNode) JsonMapper.shared().readTree(state);
    JsonNode metadata = json.path("metadata");
    return new Entry(
        requireNonNull(writing),
        new ResourceKey(
            metadata.path("namespace").asString(""), metadata.path("name").asString("")),
        json);
  }
}
