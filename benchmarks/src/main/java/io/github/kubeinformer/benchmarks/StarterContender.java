package io.github.kubeinformer.benchmarks;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Pod;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.github.kubeinformer.EventType;
import io.github.kubeinformer.HandlerOptions;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.internal.cluster.Clusters;
import io.github.kubeinformer.internal.concurrent.Threads;
import io.github.kubeinformer.internal.engine.Engine;
import io.github.kubeinformer.internal.engine.EngineSettings;
import io.github.kubeinformer.internal.watch.WatchLength;
import java.nio.file.Path;
import java.util.concurrent.CountDownLatch;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/** This starter's engine. Like its peers, it runs without a Spring context. */
final class StarterContender implements Contender {
  private final Engine engine;
  private final InformerSpec<? extends HasMetadata> spec;
  private @Nullable Informer<? extends HasMetadata> informer;

  StarterContender(Kind kind, Path kubeconfig) {
    Config config = Config.fromKubeconfig(kubeconfig.toFile());
    config.setHttp2Disable(true);
    Threads threads = Threads.create(getClass().getClassLoader(), false);
    engine =
        new Engine(
            new Clusters(
                new KubernetesClientBuilder().withConfig(config).build(),
                threads,
                WatchLength.DEFAULT),
            threads,
            EngineSettings.NONE,
            event -> {});
    engine.startHandlers();
    InformerSpec<? extends HasMetadata> chosen =
        switch (kind) {
          case PODS -> InformerSpec.of(Pod.class);
          case CONFIG_MAPS -> InformerSpec.of(ConfigMap.class);
          case WIDGETS -> InformerSpec.of("widgets.v1.acme.test");
        };
    spec = chosen.inAllNamespaces();
  }

  Informer<? extends HasMetadata> informer() {
    return requireNonNull(informer);
  }

  void close() {
    engine.close();
  }

  @Override
  public void sync() {
    informer = engine.open(spec);
    informer.whenSynced().toCompletableFuture().join();
  }

  /**
   * Opens a watch with a handler for each of so many objects, and waits until each has been called.
   */
  void watchEach(int count) throws InterruptedException {
    CountDownLatch called = new CountDownLatch(count);
    for (int i = 0; i < count; i++) {
      engine
          .open(
              spec.inNamespaces("team-" + i % Pods.NAMESPACES)
                  .named("watch-" + i)
                  .withFieldSelector("metadata.name=object-" + i))
          .subscribe(event -> called.countDown());
    }
    called.await();
  }

  @Override
  public int useIndexes(String namespace) {
    informer().byIndex("owner", "none");
    return informer().byIndex("namespace", namespace).size();
  }

  @Override
  public void subscribe(Consumer<String> handler) {
    informer()
        .subscribe(
            HandlerOptions.defaults().on(EventType.ADDED, EventType.UPDATED, EventType.DELETED),
            event -> {
              if (event.type() != EventType.DELETED) {
                handler.accept(event.resource().getMetadata().getResourceVersion());
              }
            });
  }

  @Override
  public Stream<String> identities() {
    return informer().stream().map(Contender::identity);
  }
}
