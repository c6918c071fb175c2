package io.github.kubeinformer.benchmarks;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.client.Config;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.KubernetesClientBuilder;
import io.fabric8.kubernetes.client.dsl.Informable;
import io.fabric8.kubernetes.client.dsl.base.ResourceDefinitionContext;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.fabric8.kubernetes.client.informers.cache.BasicItemStore;
import io.fabric8.kubernetes.client.informers.cache.Cache;
import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import java.util.function.Consumer;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;

/**
 * fabric8's informer: as it comes, or tuned to list in pages and drop {@code managedFields}.
 *
 * @param <T> the model class
 */
final class Fabric8Contender<T extends HasMetadata> implements Contender {
  final SharedIndexInformer<T> informer;

  private final KubernetesClient client;

  private Fabric8Contender(KubernetesClient client, Informable<T> resource, boolean tuned) {
    this.client = client;
    informer = informer(resource, tuned);
  }

  static <T extends HasMetadata> SharedIndexInformer<T> informer(
      Informable<T> resource, boolean tuned) {
    SharedIndexInformer<T> informer =
        (tuned ? resource.withLimit(500L) : resource).runnableInformer(0);
    if (tuned) {
      informer.itemStore(
          new BasicItemStore<>(Cache::metaNamespaceKeyFunc) {
            @Override
            public @Nullable T put(String key, T object) {
              object.getMetadata().setManagedFields(List.of());
              return super.put(key, object);
            }
          });
    }
    return informer;
  }

  static Fabric8Contender<?> of(Kind kind, Path kubeconfig, boolean tuned) {
    KubernetesClient client =
        new KubernetesClientBuilder()
            .withConfig(Config.fromKubeconfig(kubeconfig.toFile()))
            .build();
    // Its one request for everything can take longer than the default of 10 s.
    client.getConfiguration().setRequestTimeout(300_000);
    return switch (kind) {
      case PODS -> new Fabric8Contender<>(client, client.pods().inAnyNamespace(), tuned);
      case CONFIG_MAPS ->
          new Fabric8Contender<>(client, client.configMaps().inAnyNamespace(), tuned);
      default ->
          new Fabric8Contender<>(
              client,
              client
                  .genericKubernetesResources(
                      new ResourceDefinitionContext.Builder()
                          .withGroup(kind.group)
                          .withVersion("v1")
                          .withPlural(kind.plural)
                          .withKind(kind.kind)
                          .withNamespaced(true)
                          .build())
                  .inAnyNamespace(),
              tuned);
    };
  }

  @Override
  public void sync() {
    informer.run();
  }

  @Override
  public int useIndexes(String namespace) {
    informer.addIndexers(
        Map.of(
            "owner",
            object ->
                object.getMetadata().getOwnerReferences().stream()
                    .map(OwnerReference::getUid)
                    .toList()));
    return informer.getIndexer().byIndex(Cache.NAMESPACE_INDEX, namespace).size();
  }

  @Override
  public void subscribe(Consumer<String> handler) {
    informer.addEventHandler(
        new ResourceEventHandler<>() {
          @Override
          public void onAdd(T object) {
            handler.accept(object.getMetadata().getResourceVersion());
          }

          @Override
          public void onUpdate(T before, T object) {
            onAdd(object);
          }

          @Override
          public void onDelete(T object, boolean unknown) {}
        });
  }

  @Override
  public Stream<String> identities() {
    return informer.getStore().list().stream().map(Contender::identity);
  }

  @Override
  public void readOne() {
    informer.getStore().getByKey(informer.getStore().listKeys().get(0));
  }

  @Override
  public void close() {
    informer.close();
    client.close();
  }
}
