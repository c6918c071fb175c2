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
import io.github.kubeinformer.internal.support.Threads;
import io.github.kubeinformer.internal.watch.Clusters;
import java.util.Optional;
import java.util.function.Consumer;
import org.jspecify.annotations.Nullable;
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
