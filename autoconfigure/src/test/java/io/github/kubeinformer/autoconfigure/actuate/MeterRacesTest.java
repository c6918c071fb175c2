package io.github.kubeinformer.autoconfigure.actuate;

import static io.github.kubeinformer.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.github.kubeinformer.CloseableInformer;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.internal.engine.Engine;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.MockCluster;
import io.github.kubeinformer.testing.Recorder;
import io.github.kubeinformer.testing.Waits;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Timer;
import io.micrometer.core.instrument.config.MeterFilter;
import io.micrometer.core.instrument.observation.DefaultMeterObservationHandler;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** A call makes its own timer, at any moment of the bookkeeping that removes such timers. */
class MeterRacesTest {
  @RegisterExtension static final MockCluster CLUSTER = new MockCluster();

  @AutoClose private App app;
  @AutoClose private final Gate adding = new Gate();
  @AutoClose private final Gate removing = new Gate();
  @AutoClose private final Gate call = new Gate();

  private static final class Gate implements AutoCloseable {
    final CompletableFuture<Void> reached = new CompletableFuture<>();
    private final CompletableFuture<Void> open = new CompletableFuture<>();

    void pass() {
      reached.complete(null);
      open.join();
    }

    void open() {
      open.complete(null);
    }

    @Override
    public void close() {
      open();
    }
  }

  private CloseableInformer<ConfigMap> openMeasuredBy(MeterRegistry registry) {
    CLUSTER.put("test", "a", "1");
    app = App.start(CLUSTER.connection());
    ObservationRegistry observations = ObservationRegistry.create();
    observations
        .observationConfig()
        .observationHandler(new DefaultMeterObservationHandler(registry));
    Engine engine = app.getBean(Engine.class);
    engine.observeCalls(new CallObservations(observations, false));
    InformerMeters.bind(engine, registry);
    return engine.open(InformerSpec.of(ConfigMap.class));
  }

  private void holdAdding(String meter, MeterRegistry registry) {
    registry
        .config()
        .meterFilter(
            new MeterFilter() {
              @Override
              public Meter.Id map(Meter.Id id) {
                if (id.getName().equals(meter)) {
                  adding.pass();
                }
                return id;
              }
            });
  }

  @Test
  void handlerThatComesWhileItsInformerGetsMetersKeepsItsCalls() {
    MeterRegistry registry = new SimpleMeterRegistry();
    holdAdding("informer.objects", registry);
    try (CloseableInformer<ConfigMap> informer = openMeasuredBy(registry)) {
      Waits.join(adding.reached);
      Recorder.on(informer);
      adding.open();

      eventually(() -> assertThat(registry.find("informer.handler.backlog").gauges()).hasSize(1));
      assertThat(registry.find("informer.handler.calls").timers())
          .extracting(Timer::count)
          .containsExactly(1L);
    }
  }

  @Test
  void callThatEndsWhileItsInformerLosesItsMetersLeavesNone() {
    MeterRegistry registry =
        new SimpleMeterRegistry() {
          @Override
          public Meter remove(Meter meter) {
            if (meter.getId().getName().equals("informer.handler.calls.active")) {
              removing.pass();
            }
            return super.remove(meter);
          }
        };
    // So that the handler and the informer are found gone at one look.
    holdAdding("informer.handler.backlog", registry);
    try (CloseableInformer<ConfigMap> informer = openMeasuredBy(registry)) {
      informer.subscribe(event -> call.pass());
      Waits.join(call.reached);
      Waits.join(adding.reached);
    }
    adding.open();
    Waits.join(removing.reached);
    call.open();
    eventually(() -> assertThat(registry.find("informer.handler.calls").timers()).hasSize(1));
    removing.open();

    eventually(() -> assertThat(registry.getMeters()).extracting(Meter::getId).isEmpty());
  }
}
