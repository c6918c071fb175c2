package io.github.kubeinformer.benchmarks;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.utils.HttpClientUtils;
import io.github.kubeinformer.CloseableInformer;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.internal.client.kubeconfig.Connection;
import io.github.kubeinformer.internal.client.kubeconfig.Kubeconfig;
import io.github.kubeinformer.internal.engine.Engine;
import io.github.kubeinformer.internal.engine.EngineSettings;
import io.github.kubeinformer.internal.support.Deadline;
import io.github.kubeinformer.internal.support.Threads;
import io.github.kubeinformer.internal.watch.Clusters;
import io.github.kubeinformer.internal.watch.protocol.WatchLength;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletionStage;

/** This starter's engine. Like its peers, it runs without a Spring context. */
final class Starter implements AutoCloseable {
  final Engine engine;
  private final KubernetesClient client;

  Starter(Path kubeconfig) {
    this(ownClient(kubeconfig).build(), EngineSettings.NONE);
  }

  /** Takes over the client. */
  Starter(KubernetesClient client, EngineSettings settings) {
    Threads threads = Threads.create(getClass().getClassLoader(), false);
    this.client = client;
    this.engine =
        new Engine(
            new Clusters(client, threads, WatchLength.DEFAULT), threads, settings, event -> {});
    engine.startHandlers();
  }

  /** Returns the client that the starter makes for an application that has none. */
  static KubernetesClientBuilder ownClient(Path kubeconfig) {
    return Connection.builder(
        Kubeconfig.read(List.of(kubeconfig))
            .context(null)
            .access(config -> config.setHttp2Disable(true), name -> null),
        HttpClientUtils.getHttpClientFactory());
  }

  static KubernetesClient ownClient(Path kubeconfig, RequestCount requests) {
    return requests.addTo(ownClient(kubeconfig));
  }

  <T extends HasMetadata> CloseableInformer<T> synced(InformerSpec<T> spec) {
    CloseableInformer<T> informer = engine.open(spec);
    informer.whenSynced().toCompletableFuture().join();
    return informer;
  }

  @Override
  public void close() {
    // Closing an informer would otherwise rerun every object that has read it.
    stopHandlers();
    engine.close();
    client.close();
  }

  CompletionStage<Void> stopHandlers() {
    return engine.stopHandlers(Deadline.after(Duration.ofSeconds(20), engine.timer()));
  }
}
