package io.github.kubeinformer.test.run;

import io.fabric8.kubernetes.api.model.ConfigMapBuilder;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerFinalizer;
import io.github.kubeinformer.InformerReconciler;
import io.github.kubeinformer.Reconciliation;
import io.github.kubeinformer.ResourceKey;
import java.util.List;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.stream.Stream;
import org.springframework.boot.SpringApplication;
import org.springframework.boot.autoconfigure.EnableAutoConfiguration;
import org.springframework.context.ConfigurableApplicationContext;

/** An operator whose first run fails, so that it gets nowhere unless time passes. */
@EnableAutoConfiguration
class Shelves {
  final List<String> atStart;
  private final AtomicBoolean hasFailed = new AtomicBoolean();

  Shelves(Informer<GenericKubernetesResource> shelves) {
    shelves.whenSynced().toCompletableFuture().join();
    atStart = shelves.keys().stream().map(ResourceKey::name).toList();
  }

  static ConfigurableApplicationContext start(Class<?> local, String... settings) {
    Stream<String> usual =
        Stream.of(
            "--spring.config.name=none",
            "--spring.application.name=shelves",
            "--informers.client.namespace=shop",
            "--informers.watch.configmaps=",
            "--informers.watch.shelves.resource=shelves.run.test");
    return SpringApplication.from(arguments -> SpringApplication.run(Shelves.class, arguments))
        .with(local)
        .run(Stream.concat(usual, Stream.of(settings)).toArray(String[]::new))
        .getApplicationContext();
  }

  @InformerReconciler
  void reconcile(GenericKubernetesResource shelf, Reconciliation run) {
    if (!hasFailed.getAndSet(true)) {
      throw new IllegalStateException("failing on purpose");
    }
    Object size = shelf.get("spec", "size");
    run.apply(
        new ConfigMapBuilder()
            .withNewMetadata()
            .withName(shelf.getMetadata().getName())
            .endMetadata()
            .addToData("size", size.toString())
            .build());
  }

  @InformerFinalizer("run.test/shelf")
  void cleanUp(GenericKubernetesResource shelf) {}
}
