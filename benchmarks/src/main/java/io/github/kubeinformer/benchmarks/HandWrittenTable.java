package io.github.kubeinformer.benchmarks;

import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.discovery.v1.EndpointSlice;
import io.fabric8.kubernetes.api.model.networking.v1.Ingress;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.informers.ResourceEventHandler;
import io.fabric8.kubernetes.client.informers.SharedIndexInformer;
import io.fabric8.kubernetes.client.informers.cache.Cache;
import java.nio.file.Path;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;
import java.util.stream.Stream;

/**
 * The routing table on fabric8's informers: a handler for each kind, two reverse indexes and a
 * lock. It computes nothing until all have synced. Unlike a derived view, it leaves out the rule
 * for two routes with one host.
 */
final class HandWrittenTable implements RoutingTable {
  private static final String BY_SERVICE = "service";

  private final KubernetesClient client;
  private final SharedIndexInformer<Ingress> routes;
  private final SharedIndexInformer<Service> services;
  private final SharedIndexInformer<EndpointSlice> slices;
  private final SharedIndexInformer<Secret> secrets;
  private final Map<String, Routes.Backend> table = new ConcurrentHashMap<>();
  private final Map<String, String> hosts = new HashMap<>();
  private final AtomicLong computations = new AtomicLong();
  private volatile BiConsumer<String, Routes.Backend> listener = (host, backend) -> {};
  private volatile boolean synced;

  HandWrittenTable(Path kubeconfig, boolean tuned, boolean withCertificate) {
    client = Clients.builder(kubeconfig).build();
    client.getConfiguration().setRequestTimeout(300_000);
    routes = Fabric8Contender.informer(client.network().v1().ingresses().inAnyNamespace(), tuned);
    services = Fabric8Contender.informer(client.services().inAnyNamespace(), tuned);
    slices =
        Fabric8Contender.informer(client.discovery().v1().endpointSlices().inAnyNamespace(), tuned);
    secrets = Fabric8Contender.informer(client.secrets().inAnyNamespace(), tuned);
    Stream.of(routes, services, slices).forEach(SharedIndexInformer::removeNamespaceIndex);
    routes.addIndexers(Map.of(BY_SERVICE, route -> List.of(serviceOf(route))));
    slices.addIndexers(Map.of(BY_SERVICE, slice -> List.of(serviceOf(slice))));
    onChange(routes, this::compute);
    onChange(services, service -> computeAllOf(Cache.metaNamespaceKeyFunc(service)));
    onChange(slices, slice -> computeAllOf(serviceOf(slice)));
    onChange(secrets, secret -> computeAll());
    Stream.of(routes, services, slices, secrets)
        .limit(withCertificate ? 4 : 3)
        .map(informer -> informer.start().toCompletableFuture())
        .toList()
        .forEach(CompletableFuture::join);
    synced = true;
    computeAll();
  }

  private static String serviceOf(Ingress route) {
    return route.getMetadata().getNamespace() + "/" + Routes.serviceOf(route);
  }

  private static String serviceOf(EndpointSlice slice) {
    return slice.getMetadata().getNamespace()
        + "/"
        + slice.getMetadata().getLabels().get(Routes.SERVICE_LABEL);
  }

  private <T> void onChange(SharedIndexInformer<T> informer, Consumer<T> action) {
    informer.addEventHandler(
        new ResourceEventHandler<>() {
          @Override
          public void onAdd(T added) {
            if (synced) {
              action.accept(added);
            }
          }

          @Override
          public void onUpdate(T before, T after) {
            onAdd(after);
          }

          @Override
          public void onDelete(T deleted, boolean finalStateUnknown) {
            onAdd(deleted);
          }
        });
  }

  private void computeAll() {
    routes.getStore().list().forEach(this::compute);
  }

  private void computeAllOf(String service) {
    routes.getIndexer().byIndex(BY_SERVICE, service).forEach(this::compute);
  }

  /** It reads the route again under the lock, so that an older state cannot overwrite a newer. */
  private synchronized void compute(Ingress changed) {
    computations.incrementAndGet();
    String key = Cache.metaNamespaceKeyFunc(changed);
    Ingress route = routes.getStore().getByKey(key);
    Service service = route == null ? null : services.getStore().getByKey(serviceOf(route));
    String host = route == null || service == null ? null : Routes.hostOf(route);
    String before = host == null ? hosts.remove(key) : hosts.put(key, host);
    if (before != null && !before.equals(host)) {
      table.remove(before);
    }
    if (route != null && service != null && host != null) {
      Routes.Backend backend =
          Routes.backend(
              service,
              slices.getIndexer().byIndex(BY_SERVICE, serviceOf(route)),
              secrets.getStore().getByKey(Routes.CERTIFICATE.toString()));
      table.put(host, backend);
      listener.accept(host, backend);
    }
  }

  @Override
  public Map<String, Routes.Backend> table() {
    return table;
  }

  @Override
  public long computations() {
    return computations.get();
  }

  @Override
  public void follow(BiConsumer<String, Routes.Backend> chosen) {
    listener = chosen;
  }

  @Override
  public void close() {
    Stream.of(routes, services, slices, secrets).forEach(SharedIndexInformer::stop);
    client.close();
  }
}
