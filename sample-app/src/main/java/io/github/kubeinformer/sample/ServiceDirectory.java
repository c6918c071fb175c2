package io.github.kubeinformer.sample;

import io.fabric8.kubernetes.api.model.Service;
import io.fabric8.kubernetes.api.model.discovery.v1.EndpointSlice;
import io.github.kubeinformer.DerivedView;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.ViewChange;
import java.util.List;
import java.util.Map;
import java.util.TreeMap;
import java.util.concurrent.Flow;
import java.util.stream.Stream;
import org.springframework.http.MediaType;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

/** The ready addresses of each Service, less the drained ones. A request is one lookup. */
@RestController
class ServiceDirectory {
  private final DerivedView<String, List<String>> addresses;

  ServiceDirectory(
      Informer<Service> services, Informer<EndpointSlice> slices, Informer<Drain> drains) {
    // This is empty on a cluster without the Drain CRD.
    DerivedView<String, Boolean> drained =
        drains.derive(
            "drained", (drain, out) -> drain.addresses().forEach(it -> out.accept(it, true)));
    addresses =
        services.derive(
            "addresses",
            (service, out) -> {
              ResourceKey key = ResourceKey.of(service);
              out.accept(
                  key.toString(),
                  slices.list(key.namespace(), "kubernetes.io/service-name=" + key.name()).stream()
                      .flatMap(ServiceDirectory::readyAddresses)
                      .filter(address -> !drained.containsKey(address))
                      .distinct()
                      .sorted()
                      .toList());
            });
  }

  /** Kubernetes says to take an unknown readiness for ready. */
  private static Stream<String> readyAddresses(EndpointSlice slice) {
    return Stream.ofNullable(slice.getEndpoints())
        .flatMap(List::stream)
        .filter(
            it ->
                it.getConditions() == null || !Boolean.FALSE.equals(it.getConditions().getReady()))
        .flatMap(endpoint -> endpoint.getAddresses().stream());
  }

  @GetMapping("/services")
  Map<String, List<String>> services() {
    return new TreeMap<>(addresses);
  }

  @GetMapping("/services/{namespace}/{name}")
  ResponseEntity<List<String>> addresses(
      @PathVariable String namespace, @PathVariable String name) {
    return ResponseEntity.ofNullable(addresses.get(namespace + "/" + name));
  }

  @GetMapping(path = "/services/changes", produces = MediaType.TEXT_EVENT_STREAM_VALUE)
  Flow.Publisher<ViewChange<String, List<String>>> changes() {
    return addresses.changes();
  }
}
