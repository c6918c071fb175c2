package io.github.kubeinformer.autoconfigure.actuate;

import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import java.util.Optional;
import org.springframework.util.LinkedMultiValueMap;
import org.springframework.util.MultiValueMap;

/**
 * The meters that {@link CallObservations} have made in a registry, found without a search of it.
 * Thread-safe; its lock is taken after the registry's.
 */
final class CallMeters {

  private final MultiValueMap<String, Meter> byInformer = new LinkedMultiValueMap<>();

  private CallMeters() {}

  static CallMeters of(MeterRegistry registry) {
    CallMeters meters = new CallMeters();
    registry
        .config()
        .onMeterAdded(meter -> informerOf(meter).ifPresent(name -> meters.add(name, meter)))
        .onMeterRemoved(meter -> informerOf(meter).ifPresent(name -> meters.remove(name, meter)));
    return meters;
  }

  synchronized List<Meter> ofInformer(String informer) {
    return List.copyOf(byInformer.getOrDefault(informer, List.of()));
  }

  private synchronized void add(String informer, Meter meter) {
    byInformer.add(informer, meter);
  }

  private synchronized void remove(String informer, Meter meter) {
    List<Meter> meters = byInformer.get(informer);
    if (meters != null && meters.remove(meter) && meters.isEmpty()) {
      byInformer.remove(informer);
    }
  }

  private static Optional<String> informerOf(Meter meter) {
    Meter.Id id = meter.getId();
    return id.getName().startsWith(CallObservations.NAME)
        ? Optional.ofNullable(id.getTag("informer"))
        : Optional.empty();
  }
}
