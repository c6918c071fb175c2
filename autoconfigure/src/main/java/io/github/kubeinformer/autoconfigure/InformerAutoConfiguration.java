package io.github.kubeinformer.autoconfigure;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.utils.KubernetesSerialization;
import io.github.kubeinformer.CloseableInformer;
import io.github.kubeinformer.CloseableInformerFleet;
import io.github.kubeinformer.InformerClusters;
import io.github.kubeinformer.InformerLeadership;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.Informers;
import io.github.kubeinformer.autoconfigure.handler.AnnotatedMethods;
import io.github.kubeinformer.autoconfigure.handler.UnfinishedBeans;
import io.github.kubeinformer.internal.client.kubeconfig.Connector;
import io.github.kubeinformer.internal.engine.Engine;
import io.github.kubeinformer.internal.informer.SharedInformer;
import io.github.kubeinformer.internal.support.Threads;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.function.Supplier;
import org.springframework.beans.factory.ObjectProvider;
import org.springframework.beans.factory.config.ConfigurableListableBeanFactory;
import org.springframework.boot.autoconfigure.AutoConfiguration;
import org.springframework.boot.thread.Threading;
import org.springframework.context.ApplicationContext;
import org.springframework.context.SmartLifecycle;
import org.springframework.context.annotation.Bean;
import org.springframework.context.annotation.Import;

/** Makes the informers that {@code informers.watch} declares, and runs them with the context. */
@AutoConfiguration(after = InformerClientAutoConfiguration.class)
@ConditionalOnInformersEnabled
@Import(InformerBeans.class)
public final class InformerAutoConfiguration {

  /** Before the user's own components, which are in phase 0 or later. */
  private static final int CACHES_PHASE = -1024;

  /** Just before the web server, so that handlers keep running while it drains its requests. */
  private static final int HANDLERS_PHASE = SmartLifecycle.DEFAULT_PHASE - 4096;

  InformerAutoConfiguration() {}

  @Bean(destroyMethod = "close")
  ClusterWiring informerClusterWiring(
      KubernetesClient client,
      ObjectProvider<KubernetesSerialization> serialization,
      Settings settings,
      ApplicationContext context,
      ObjectProvider<Threads> threads,
      ObjectProvider<Connector> connector) {
    ClusterWiring.refuseMock(client);
    // Only the test support supplies threads, or a connector, of its own.
    return new ClusterWiring(
        client,
        serialization.getIfAvailable(client::getKubernetesSerialization),
        settings,
        threads.getIfAvailable(
            () ->
                Threads.create(
                    context.getClassLoader(),
                    Threading.VIRTUAL.isActive(context.getEnvironment()))),
        connector.getIfAvailable());
  }

  @Bean(destroyMethod = "close")
  Engine informerEngine(ClusterWiring wiring, ApplicationContext context) {
    return wiring.newEngine(context::publishEvent);
  }

  @Bean
  InformerClusters informerClusters(Engine engine) {
    return engine.clusters();
  }

  @Bean
  Informers informers(Engine engine) {
    return new Informers() {
      @Override
      public <T extends HasMetadata> CloseableInformer<T> open(InformerSpec<T> spec) {
        return engine.open(spec);
      }

      @Override
      public <T extends HasMetadata> CloseableInformerFleet<T> openFleet(
          InformerSpec<T> spec, String... clusters) {
        return engine.openFleet(spec, clusters);
      }

      @Override
      public <R> CompletionStage<R> whenPresent(Supplier<Optional<R>> read, Duration timeout) {
        return engine.derivations().whenPresent(read, timeout);
      }
    };
  }

  @Bean
  InformerLeadership informerLeadership(Engine engine) {
    return engine.standing();
  }

  @Bean
  static UnfinishedBeans informerUnfinishedBeans() {
    return new UnfinishedBeans();
  }

  @Bean
  static TrackingExecutors informerTrackingExecutors() {
    return new TrackingExecutors();
  }

  @Bean
  AnnotatedMethods informerAnnotatedMethods(
      Engine engine,
      Settings settings,
      UnfinishedBeans unfinished,
      ConfigurableListableBeanFactory beans) {
    return new AnnotatedMethods(
        beans,
        unfinished,
        settings.informers().stream()
            .<SharedInformer<?>>map(definition -> engine.find(definition.name()).orElseThrow())
            .toList(),
        Periods::parse);
  }

  @Bean
  SmartLifecycle informerCachesLifecycle(Engine engine) {
    return new LifecyclePhase(CACHES_PHASE, engine::startCaches, engine::stopCaches);
  }

  @Bean
  Shutdown informerShutdown(Engine engine, ApplicationContext context) {
    return new Shutdown(engine, context);
  }

  @Bean
  SmartLifecycle informerHandlersLifecycle(Engine engine, Shutdown shutdown) {
    return new LifecyclePhase(HANDLERS_PHASE, engine::startHandlers, shutdown::stopHandlers);
  }

  /** Spring comes here when the calls have returned, or its timeout for that phase has passed. */
  @Bean
  SmartLifecycle informerInterruptLifecycle(Engine engine) {
    return LifecyclePhase.of(HANDLERS_PHASE - 1, () -> {}, engine::interruptHandlers);
  }

  @Bean
  StartupEnd informerStartupEnd(Engine engine, ApplicationContext context) {
    return new StartupEnd(engine, context);
  }

  @Bean
  StartupWait informerStartupWait(Engine engine, Settings settings) {
    return new StartupWait(engine, settings.startupTimeout());
  }
}
