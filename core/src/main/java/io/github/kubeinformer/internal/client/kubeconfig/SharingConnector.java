package io.github.kubeinformer.internal.client.kubeconfig;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.http.HttpClient;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.github.kubeinformer.internal.support.ConfigurationException;
import io.github.kubeinformer.internal.support.Strand;
import io.github.kubeinformer.internal.support.Threads;
import java.util.Collections;
import java.util.Set;
import java.util.WeakHashMap;
import java.util.concurrent.Executor;
import java.util.function.Supplier;
import org.jspecify.annotations.Nullable;

/**
 * Makes clients that share their threads and their JSON mapper, so that more clusters cost no more
 * of either. Only a client with a plugin, which may block, gets a thread of its own. Thread-safe.
 */
public final class SharingConnector implements Connector, AutoCloseable {
  private final KubernetesSerialization serialization;
  private final HttpClient.Factory usual;
  private final Threads threads;

  // Guarded by this.
  private final Set<KubernetesClient> clients = Collections.newSetFromMap(new WeakHashMap<>());
  private @Nullable SharedVertx vertx;

  public SharingConnector(
      KubernetesSerialization serialization, HttpClient.Factory backends, Threads threads) {
    this.serialization = serialization;
    this.usual = backends;
    this.threads = threads;
  }

  @Override
  public Link connect(String cluster, Supplier<Access> source) {
    Access access = source.get();
    HttpClient.Factory backends = new Unproxied(backends());
    Executor thread =
        access.issuer() == null
            ? new Strand(threads.engine(), threads.timer(), () -> {})
            : Connection.ownThread();
    Connection connection =
        ConfigurationException.at(
            access.origin(), () -> new Connection(access, backends, thread, () -> {}));
    KubernetesClient client =
        new KubernetesClientBuilder()
            .withKubernetesSerialization(serialization)
            .withConfig(access.config())
            .withHttpClientFactory(connection)
            .build();
    synchronized (this) {
      clients.add(client);
    }
    return new Link(client, connection::rejected);
  }

  private synchronized HttpClient.Factory backends() {
    if (vertx == null && Backend.isVertx(usual)) {
      vertx = SharedVertx.forManyClusters();
    }
    return vertx == null ? usual : vertx.backends();
  }

  /** Closes the clients that are still open too. */
  @Override
  public synchronized void close() {
    clients.forEach(KubernetesClient::close);
    if (vertx != null) {
      vertx.close();
    }
  }

  /** The JDK's backend would otherwise use the proxy in the application's system properties. */
  private record Unproxied(HttpClient.Factory backends) implements HttpClient.Factory {
    @Override
    public HttpClient.Builder newBuilder() {
      return backends.newBuilder().proxyType(HttpClient.ProxyType.DIRECT);
    }
  }
}
