package io.github.kubeinformer.sample;

import io.fabric8.kubernetes.api.model.discovery.v1.EndpointSlice;
import io.github.kubeinformer.EventType;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerHandler;
import io.github.kubeinformer.InformerView;
import io.github.kubeinformer.ResourceKey;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.SortedSet;
import java.util.TreeMap;
import java.util.TreeSet;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.slf4j.Logger;
import org.slf4j.LoggerFactory;
import org.springframework.http.ResponseEntity;
import org.springframework.web.bind.annotation.GetMapping;
import org.springframework.web.bind.annotation.PathVariable;
import org.springframework.web.bind.annotation.RestController;

/** The ready addresses of each Service. Requests read a view, so they decode nothing. */
@RestController
class ServiceDirectory {

  private static final Logger log = LoggerFactory.getLogger(ServiceDirectory.class);
  private static final String SERVICE_LABEL = "kubernetes.io/service-name";

  /** All that is kept of an EndpointSlice. A Service may have several. */
  private record Slice(ResourceKey service, List<String> ready) {
    static Slice of(EndpointSlice slice) {
      return new Slice(
          new ResourceKey(
              slice.getMetadata().getNamespace(),
              slice.getMetadata().getLabels().getOrDefault(SERVICE_LABEL, "")),
          Stream.ofNullable(slice.getEndpoints())
              .flatMap(List::stream)
              // Kubernetes says to take an unknown readiness for ready.
              .filter(
                  endpoint ->
                      endpoint.getConditions() == null
                          || !Boolean.FALSE.equals(endpoint.getConditions().getReady()))
              .flatMap(endpoint -> endpoint.getAddresses().stream())
              .toList());
    }
  }

  private final InformerView<Slice> slices;
  private volatile Set<String> drained = Set.of();

  ServiceDirectory(Informer<EndpointSlice> slices) {
    this.slices = slices.view(Slice::of);
  }

  @GetMapping("/services")
  Map<String, SortedSet<String>> services() {
    Map<String, SortedSet<String>> services = new TreeMap<>();
    slices
        .values()
        .forEach(
            slice ->
                services
                    .computeIfAbsent(slice.service().toString(), name -> new TreeSet<>())
                    .addAll(usable(slice)));
    return services;
  }

  @GetMapping("/services/{namespace}/{name}")
  ResponseEntity<SortedSet<String>> addresses(
      @PathVariable String namespace, @PathVariable String name) {
    List<Slice> found =
        slices.byIndex("service", name).stream()
            .filter(slice -> slice.service().namespace().equals(namespace))
            .toList();
    if (found.isEmpty()) {
      return ResponseEntity.notFound().build();
    }
    return ResponseEntity.ok(
        found.stream()
            .flatMap(slice -> usable(slice).stream())
            .collect(Collectors.toCollection(TreeSet::new)));
  }

  @InformerHandler(on = EventType.UPDATED)
  void sliceChanged(EndpointSlice changed) {
    Slice slice = Slice.of(changed);
    log.info(
        "A slice of Service {} now has {} ready addresses", slice.service(), slice.ready().size());
  }

  /**
   * Never called on a cluster without the Drain CRD, and called with none if the CRD is removed.
   */
  @InformerHandler
  void drainsChanged(List<Drain> drains) {
    drained =
        drains.stream()
            .flatMap(drain -> drain.addresses().stream())
            .collect(Collectors.toUnmodifiableSet());
  }

  private List<String> usable(Slice slice) {
    return slice.ready().stream().filter(address -> !drained.contains(address)).toList();
  }
}
