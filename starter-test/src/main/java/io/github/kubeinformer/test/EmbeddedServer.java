package io.github.kubeinformer.test;

import static io.github.kubeinformer.internal.text.Text.printable;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.server.mock.crud.PutHandler;
import io.fabric8.mockwebserver.MockWebServer;
import io.fabric8.mockwebserver.http.Dispatcher;
import io.fabric8.mockwebserver.http.MockResponse;
import io.fabric8.mockwebserver.http.RecordedRequest;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.resource.ResourceType;
import io.github.kubeinformer.internal.text.Text;
import java.net.InetAddress;
import java.util.List;
import java.util.Optional;
import org.springframework.util.Assert;
import tools.jackson.databind.json.JsonMapper;
import tools.jackson.databind.node.ObjectNode;

/** The in-memory API server on a loopback port. Thread-safe: one request is served at a time. */
final class EmbeddedServer implements AutoCloseable {
  /** It would log a line for each request. Held, because the level goes with the logger. */
  private static final java.util.logging.Logger MOCK_LOG =
      java.util.logging.Logger.getLogger(MockWebServer.class.getName());

  final Catalog catalog = new Catalog();
  final KubernetesClient client;
  private final String namespace;
  private final Watches watches = new Watches();
  private final Storage storage = new Storage(catalog, watches);
  private final MockWebServer web = new MockWebServer();

  EmbeddedServer(String namespace) {
    this.namespace = namespace;
    MOCK_LOG.setLevel(java.util.logging.Level.WARNING);
    Routes routes = new Routes(catalog, storage, watches);
    web.setDispatcher(
        new Dispatcher() {
          @Override
          public MockResponse dispatch(RecordedRequest request) {
            synchronized (EmbeddedServer.this) {
              return routes.answer(request);
            }
          }
        });
    web.start(InetAddress.getLoopbackAddress(), 0);
    client = newClient();
  }

  /** It starts from an empty configuration, so it knows no kubeconfig, proxy or credentials. */
  KubernetesClient newClient() {
    Config config = Config.empty();
    config.setMasterUrl(web.url("/").toString());
    config.setNamespace(namespace);
    config.setHttp2Disable(true);
    config.setRequestRetryBackoffLimit(0);
    return new KubernetesClientBuilder().withConfig(config).build();
  }

  synchronized long version() {
    return storage.version();
  }

  /** Creates or replaces an object, and returns it as it was written. */
  synchronized String put(ResourceType type, String json) {
    ObjectNode object = (ObjectNode) JsonMapper.shared().readTree(json);
    ObjectNode metadata = object.withObjectProperty("metadata");
    ResourceKey key =
        key(type, metadata.path("namespace").asString(""), metadata.path("name").asString(""));
    Assert.isTrue(
        !key.name().isEmpty() || metadata.has("generateName"), "The object needs a name.");
    metadata.remove(List.of("resourceVersion", "namespace"));
    Optional<Entry> existing = storage.get(type, key);

    MockResponse response =
        existing.isPresent()
            ? storage.write(
                type, new PutHandler(storage), existing.get().path(), "", object.toString(), true)
            : storage.write(
                type,
                storage.creator(),
                Entry.collection(type, key.namespace()),
                "",
                object.toString(),
                true);
    String body = response.getBody() == null ? "" : response.getBody().readUtf8();
    if (response.code() >= 300) {
      throw new IllegalArgumentException(
          "Cannot apply "
              + printable(type)
              + " "
              + Text.quoted(key)
              + ": "
              + printable(JsonMapper.shared().readTree(body).path("message").asString("")));
    }
    // The write that removes the last finalizer has no reply.
    return body.isEmpty() ? json : body;
  }

  synchronized void delete(HasMetadata object) {
    ResourceKey named = ResourceKey.of(object);
    storage.delete(
        catalog
            .typeOf(object)
            .flatMap(type -> storage.get(type, key(type, named.namespace(), named.name())))
            .orElseThrow(
                () ->
                    new IllegalArgumentException(
                        "The embedded cluster has no "
                            + printable(object.getKind())
                            + " "
                            + Text.quoted(named)
                            + ".")));
  }

  /**
   * Removes everything but the Lease that the application holds. Returns whether there was
   * anything.
   */
  synchronized boolean clear(Optional<ResourceKey> lease) {
    List<Entry> all =
        storage.find(
            entry ->
                !(entry.type().kind().equals("Lease") && lease.equals(Optional.of(entry.key()))));
    all.forEach(storage::remove);
    boolean served = catalog.reset();
    watches.endUnless(type -> catalog.serves(type.name()));
    web.reset();
    return served || !all.isEmpty();
  }

  @Override
  public void close() {
    client.close();
    watches.close();
    web.shutdown();
  }

  private ResourceKey key(ResourceType type, String given, String name) {
    return new ResourceKey(!type.namespaced() ? "" : given.isEmpty() ? namespace : given, name);
  }
}
