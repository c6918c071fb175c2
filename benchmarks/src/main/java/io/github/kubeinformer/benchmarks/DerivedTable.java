package io.github.kubeinformer.benchmarks;

import static java.util.Objects.requireNonNull;

import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.discovery.v1.EndpointSlice;
import io.fabric8.kubernetes.api.model.networking.v1.Ingress;
import io.github.kubeinformer.DerivedView;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.ViewChange;
import java.nio.file.Path;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.Flow;
import java.util.concurrent.atomic.AtomicLong;
import java.util.function.BiConsumer;
import java.util.function.Consumer;

/** The routing table as a derived view. */
final class DerivedTable implements RoutingTable {
  final Informer<EndpointSlice> slices;
  final DerivedView<String, Routes.Backend> view;

  private final Starter starter;
  private final AtomicLong computations = new AtomicLong();

  DerivedTable(Path kubeconfig, boolean withCertificate) {
    starter = new Starter(kubeconfig);
    Informer<Ingress> routes = open(Ingress.class);
    Informer<Service> services = open(Service.class);
    slices = open(EndpointSlice.class);
    Informer<Secret> secrets = withCertificate ? open(Secret.class) : null;
    view =
        routes.derive(
            "routes",
            (route, out) -> {
              computations.incrementAndGet();
              String namespace = route.getMetadata().getNamespace();
              String name = Routes.serviceOf(route);
              services
                  .get(namespace, name)
                  .map(
                      service ->
                          Routes.backend(
                              service,
                              slices.list(namespace, Routes.SERVICE_LABEL + "=" + name),
                              secrets == null
                                  ? null
                                  : secrets.get(Routes.CERTIFICATE).orElse(null)))
                  .ifPresent(backend -> out.accept(Routes.hostOf(route), backend));
            });
    view.whenSynced().toCompletableFuture().join();
  }

  private <T extends HasMetadata> Informer<T> open(Class<T> type) {
    return starter.engine.open(InformerSpec.of(type).inAllNamespaces());
  }

  @Override
  public Map<String, Routes.Backend> table() {
    return view;
  }

  @Override
  public long computations() {
    return computations.get();
  }

  /** A stream hears of a value a little after a lookup could. */
  @Override
  public void follow(BiConsumer<String, Routes.Backend> listener) throws InterruptedException {
    CountDownLatch synced = new CountDownLatch(1);
    subscribe(
            Long.MAX_VALUE,
            change -> {
              if (change.type() == ViewChange.Type.SYNCED) {
                synced.countDown();
              } else if (synced.getCount() == 0) {
                listener.accept(requireNonNull(change.key()), requireNonNull(change.value()));
              }
            })
        .join();
    synced.await();
  }

  CompletableFuture<Flow.Subscription> subscribe(
      long demand, Consumer<ViewChange<String, Routes.Backend>> receiver) {
    CompletableFuture<Flow.Subscription> subscribed = new CompletableFuture<>();
    view.changes()
        .subscribe(
            new Flow.Subscriber<>() {
              @Override
              public void onSubscribe(Flow.Subscription subscription) {
                subscription.request(demand);
                subscribed.complete(subscription);
              }

              @Override
              public void onNext(ViewChange<String, Routes.Backend> change) {
                receiver.accept(change);
              }

              @Override
              public void onError(Throwable failure) {
                throw new IllegalStateException(failure);
              }

              @Override
              public void onComplete() {}
            });
    return subscribed;
  }

  @Override
  public void close() {
    starter.close();
  }
}
