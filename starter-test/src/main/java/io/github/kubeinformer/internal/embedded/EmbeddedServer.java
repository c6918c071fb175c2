package io.github.kubeinformer.internal.embedded;

import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.KubernetesClientException;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.fabric8.mockwebserver.MockWebServer;
import io.fabric8.mockwebserver.http.Dispatcher;
import io.fabric8.mockwebserver.http.MockResponse;
import io.fabric8.mockwebserver.http.RecordedRequest;
import io.github.kubeinformer.internal.testcluster.Catalog;
import io.github.kubeinformer.internal.testcluster.Entry;
import io.github.kubeinformer.internal.testcluster.TestServer;
import io.github.kubeinformer.internal.watch.SharedWatch;
import java.net.InetAddress;
import java.time.InstantSource;
import java.util.List;

/** The in-memory API server on a loopback port. Thread-safe: one request is served at a time. */
public final class EmbeddedServer implements TestServer {
  /** It would log a line for each request. Held, because the level goes with the logger. */
  private static final java.util.logging.Logger MOCK_LOG =
      java.util.logging.Logger.getLogger(MockWebServer.class.getName());

  private final Catalog catalog = new Catalog();
  private final String namespace;
  private final Watches watches = new Watches();
  private final Storage storage;
  private final MockWebServer web = new MockWebServer();

  /** The namespace is that of its clients. Objects are stamped with the given time. */
  public EmbeddedServer(String namespace, InstantSource time) {
    this.namespace = namespace;
    this.storage = new Storage(catalog, watches, time);
    MOCK_LOG.setLevel(java.util.logging.Level.WARNING);
    Routes routes = new Routes(catalog, storage, watches);
    web.setDispatcher(
        new Dispatcher() {
          @Override
          public MockResponse dispatch(RecordedRequest request) {
            // It would otherwise keep every request.
            web.reset();
            synchronized (EmbeddedServer.this) {
              return routes.answer(request);
            }
          }
        });
    web.start(InetAddress.getLoopbackAddress(), 0);
  }

  @Override
  public Catalog catalog() {
    return catalog;
  }

  @Override
  public KubernetesClient newClient(KubernetesSerialization serialization) {
    Config config = Config.empty();
    config.setMasterUrl(web.url("/").toString());
    config.setNamespace(namespace);
    config.setHttp2Disable(true);
    config.setRequestRetryBackoffLimit(0);
    return new KubernetesClientBuilder()
        .withKubernetesSerialization(serialization)
        .withConfig(config)
        .build();
  }

  @Override
  public synchronized long version() {
    return storage.version();
  }

  @Override
  public synchronized List<Entry> objects() {
    return storage.find(entry -> true);
  }

  /** Every watch hears of every write, if only by a bookmark. */
  @Override
  public boolean hasCaughtUp(SharedWatch watch, long version) {
    return watch.versions().hasReached(version);
  }

  @Override
  public synchronized Entry put(Entry object) {
    Writes writes =
        new Writes(
            storage,
            new Traits(object.type(), catalog.definitionOf(object.type())),
            new FieldOwners.Writer(FIELD_MANAGER, false, Writes.WHOLE),
            false);
    try {
      return storage
          .get(object)
          .map(live -> writes.update(live, object.json()))
          .orElseGet(() -> writes.create(object));
    } catch (Refusal refusal) {
      throw new KubernetesClientException(refusal.getMessage() + ".");
    }
  }

  @Override
  public synchronized void remove(Entry object) {
    // As on the real server. A reconciler would clean up after one that went with its finalizer on.
    storage
        .get(object)
        .filter(live -> !live.finalizers().isEmpty())
        .ifPresent(
            live -> {
              live.json().withObjectProperty("metadata").remove("finalizers");
              storage.put(live, storage.ownersOf(live));
            });
    storage.remove(object);
  }

  @Override
  public synchronized void followCatalog() {
    watches.endUnless(type -> catalog.serves(type.name()));
  }

  @Override
  public void close() {
    watches.close();
    web.shutdown();
  }
}
