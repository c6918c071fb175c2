package io.github.kubeinformer.benchmarks;

import io.kubernetes.client.common.KubernetesListObject;
import io.kubernetes.client.common.KubernetesObject;
import io.kubernetes.client.informer.ResourceEventHandler;
import io.kubernetes.client.informer.SharedIndexInformer;
import io.kubernetes.client.informer.SharedInformerFactory;
import io.kubernetes.client.informer.cache.Caches;
import io.kubernetes.client.openapi.ApiClient;
import io.kubernetes.client.openapi.models.V1ConfigMap;
import io.kubernetes.client.openapi.models.V1ConfigMapList;
import io.kubernetes.client.openapi.models.V1OwnerReference;
import io.kubernetes.client.openapi.models.V1Pod;
import io.kubernetes.client.openapi.models.V1PodList;
import io.kubernetes.client.util.ClientBuilder;
import io.kubernetes.client.util.KubeConfig;
import io.kubernetes.client.util.generic.GenericKubernetesApi;
import io.kubernetes.client.util.generic.dynamic.DynamicKubernetesApi;
import io.kubernetes.client.util.generic.dynamic.DynamicKubernetesObject;
import java.io.IOException;
import java.io.StringReader;
import java.nio.file.Files;
import java.nio.file.Path;
import java.time.Duration;
import java.util.List;
import java.util.Map;
import java.util.concurrent.TimeUnit;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The official Java client's informer.
 *
 * @param <T> the model class
 */
final class OfficialContender<T extends KubernetesObject> implements Contender {
  private final SharedInformerFactory factory;
  private final SharedIndexInformer<T> informer;

  private <L extends KubernetesListObject> OfficialContender(
      ApiClient client, GenericKubernetesApi<T, L> api, Class<T> type) {
    factory = new SharedInformerFactory(client);
    informer = factory.sharedIndexInformerFor(api, type, 0);
    // It takes no index once it runs.
    informer.addIndexers(
        Map.of(
            "owner",
            object ->
                Stream.ofNullable(object.getMetadata().getOwnerReferences())
                    .flatMap(List::stream)
                    .map(V1OwnerReference::getUid)
                    .toList()));
  }

  static Contender of(Kind kind, Path kubeconfig) throws IOException {
    KubeConfig config = KubeConfig.loadKubeConfig(new StringReader(Files.readString(kubeconfig)));
    config.setFile(kubeconfig.toFile());
    ApiClient client = ClientBuilder.kubeconfig(config).setReadTimeout(Duration.ZERO).build();
    return switch (kind) {
      case PODS ->
          new OfficialContender<>(
              client,
              new GenericKubernetesApi<>(
                  V1Pod.class, V1PodList.class, "", "v1", kind.plural, client),
              V1Pod.class);
      case CONFIG_MAPS ->
          new OfficialContender<>(
              client,
              new GenericKubernetesApi<>(
                  V1ConfigMap.class, V1ConfigMapList.class, "", "v1", kind.plural, client),
              V1ConfigMap.class);
      default ->
          new OfficialContender<>(
              client,
              new DynamicKubernetesApi(kind.group, "v1", kind.plural, client),
              DynamicKubernetesObject.class);
    };
  }

  @Override
  public void sync() {
    factory.startAllRegisteredInformers();
    while (!informer.hasSynced()) {
      LockSupport.parkNanos(TimeUnit.MILLISECONDS.toNanos(10));
    }
  }

  @Override
  public int useIndexes(String namespace) {
    return informer.getIndexer().byIndex(Caches.NAMESPACE_INDEX, namespace).size();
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
    return informer.getIndexer().list().stream()
        .map(KubernetesObject::getMetadata)
        .map(
            metadata ->
                Contender.identity(
                    metadata.getNamespace(),
                    metadata.getName(),
                    metadata.getUid(),
                    metadata.getResourceVersion(),
                    metadata.getLabels()));
  }

  @Override
  public void readOne() {
    informer.getIndexer().getByKey(informer.getIndexer().listKeys().get(0));
  }

  @Override
  public void close() {
    factory.stopAllRegisteredInformers();
  }
}
