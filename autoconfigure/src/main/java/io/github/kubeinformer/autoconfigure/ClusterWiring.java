package io.github.kubeinformer.autoconfigure;

import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.utils.HttpClientUtils;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.github.kubeinformer.internal.binding.Binding;
import io.github.kubeinformer.internal.client.kubeconfig.Connector;
import io.github.kubeinformer.internal.client.kubeconfig.SharingConnector;
import io.github.kubeinformer.internal.engine.ClusterSecrets;
import io.github.kubeinformer.internal.engine.Engine;
import io.github.kubeinformer.internal.engine.EngineSettings;
import io.github.kubeinformer.internal.support.ConfigurationException;
import io.github.kubeinformer.internal.support.Threads;
import io.github.kubeinformer.internal.watch.Clusters;
import java.net.URL;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
import org.springframework.util.StringUtils;
import org.springframework.util.function.SingletonSupplier;

/**
 * Gives an engine the clusters that the settings name, and closes the clients that it made for
 * them.
 */
final class ClusterWiring {
  private final KubernetesClient own;
  private final Binding binding;
  private final Settings settings;
  private final Threads threads;
  private final SingletonSupplier<Connector> connector;
  private volatile Runnable closer = () -> {};

  ClusterWiring(
      KubernetesClient own,
      KubernetesSerialization serialization,
      Settings settings,
      Threads threads,
      @Nullable Connector supplied) {
    this.own = own;
    this.binding = new Binding(serialization);
    this.settings = settings;
    this.threads = threads;
    this.connector =
        new SingletonSupplier<>(
            supplied,
            () -> {
              SharingConnector made =
                  new SharingConnector(
                      serialization, HttpClientUtils.getHttpClientFactory(), threads);
              closer = made::close;
              return made;
            });
  }

  /** A mock would fail later, with an exception that names nothing. */
  static void refuseMock(KubernetesClient client) {
    URL server = client.getMasterUrl();
    if (server == null || !StringUtils.hasText(server.getProtocol())) {
      throw new ConfigurationException(
          "The KubernetesClient bean names no server, so it is probably a mock. Informers cannot"
              + " watch through a mock.",
          "Remove the mock, and add @AutoConfigureEmbeddedCluster to the test. Or keep the mock,"
              + " and set informers.enabled=false.");
    }
  }

  Engine newEngine(Consumer<Object> events) {
    Clusters clusters = new Clusters(own, binding, threads, settings.watchLength());
    settings
        .clusters()
        .named()
        .forEach(
            (name, cluster) ->
                clusters.add(
                    name,
                    connector
                        .obtain()
                        .connect(
                            name,
                            () ->
                                ClientConfig.ofCluster(cluster, settings.client(), System::getenv))
                        .client()));
    Optional<ClusterSecrets.Choice> secrets = settings.clusters().secrets();
    secrets.ifPresent(choice -> clusters.expectMore());
    Engine engine =
        new Engine(
            clusters,
            threads,
            new EngineSettings(
                settings.application(),
                settings.informers(),
                settings.lease(),
                settings.handlers()),
            events);
    secrets.ifPresent(choice -> ClusterSecrets.follow(engine, choice, connector.obtain(), threads));
    return engine;
  }

  void close() {
    closer.run();
    // The engine does this too, but there is none if a cluster's settings have stopped start-up.
    threads.closer().run();
  }
}
