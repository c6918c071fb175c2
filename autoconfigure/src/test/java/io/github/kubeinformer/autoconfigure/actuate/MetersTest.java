package io.github.kubeinformer.autoconfigure.actuate;

import static io.github.kubeinformer.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.github.kubeinformer.CloseableInformer;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerEvent;
import io.github.kubeinformer.InformerHandler;
import io.github.kubeinformer.InformerLeadership;
import io.github.kubeinformer.InformerReconciler;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.InformerState;
import io.github.kubeinformer.InformerView;
import io.github.kubeinformer.Informers;
import io.github.kubeinformer.Reconciliation;
import io.github.kubeinformer.internal.engine.Engine;
import io.github.kubeinformer.internal.support.ControlLock;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.MockCluster;
import io.github.kubeinformer.testing.Recorder;
import io.github.kubeinformer.testing.Waits;
import io.github.kubeinformer.testing.WebApp;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.search.Search;
import io.micrometer.core.instrument.simple.SimpleMeterRegistry;
import io.micrometer.observation.Observation;
import io.micrometer.observation.ObservationRegistry;
import io.micrometer.prometheusmetrics.PrometheusConfig;
import io.micrometer.prometheusmetrics.PrometheusMeterRegistry;
import java.nio.file.Files;
import java.nio.file.Path;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.Semaphore;
import java.util.function.Supplier;
import java.util.regex.MatchResult;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.assertj.core.api.InstanceOfAssertFactories;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.test.util.ReflectionTestUtils;

class MetersTest {
  @RegisterExtension static final MockCluster CLUSTER = new MockCluster();

  @AutoClose private WebApp app;
  private MeterRegistry registry;

  private void start() {
    app =
        new WebApp(
            CLUSTER.connection(),
            List.of(Handlers.class),
            "spring.application.name=shop",
            "informers.watch.configmaps=",
            "management.endpoints.web.exposure.include=*");

    registry = app.context.getBean(MeterRegistry.class);
  }

  @Test
  void projectionThatThrowsShowsInAMeterAndInHealthDetails() {
    start();
    Informer<?> maps = app.context.getBean("configmaps", Informer.class);
    InformerView<Integer> view = maps.view(map -> Integer.valueOf(map.getMetadata().getName()));
    Gauge failures = registry.get("informer.projection.failures").gauge();

    CLUSTER.put("test", "no-number", "");

    eventually(() -> assertThat(failures.value()).isOne());
    assertThat(app.context.getBean(InformersHealthIndicator.class).health().getDetails())
        .extractingByKey("configmaps", InstanceOfAssertFactories.MAP)
        .containsEntry("projectionFailures", 1);
    view.close();
    assertThat(failures.value()).isZero();
  }

  @Test
  void misfitsAreCountedWithoutTheLockThatHandOversNeed() {
    start();
    Gauge misfits = registry.get("informer.misfits").gauge();

    ControlLock control =
        (ControlLock) ReflectionTestUtils.getField(app.context.getBean(Engine.class), "control");

    assertThat(control.get(() -> Waits.join(CompletableFuture.supplyAsync(misfits::value))))
        .isZero();
  }

  static class Handlers {
    final Semaphore leave = new Semaphore(0);
    final List<String> observed = new CopyOnWriteArrayList<>();
    @Autowired ObservationRegistry observations;

    @InformerHandler(maxAttempts = 2)
    void picky(InformerEvent<ConfigMap> event) throws InterruptedException {
      Observation.ContextView call = observations.getCurrentObservation().getContextView();
      observed.add(call.getContextualName() + " " + call.getHighCardinalityKeyValues());
      switch (event.key().name()) {
        case "bad" -> throw new IllegalStateException();
        case "slow" -> leave.acquire();
        default -> {}
      }
    }

    @InformerHandler(leaderOnly = true)
    void lead(List<ConfigMap> all) {}

    @InformerHandler(sharded = true, everyChange = true)
    void share(InformerEvent<ConfigMap> event) {}

    @InformerReconciler
    void reconcile(ConfigMap map, Reconciliation run) {}
  }

  private double value(String name, String... tags) {
    Meter meter = registry.find(name).tags(tags).meter();
    return meter == null ? -1 : meter.measure().iterator().next().getValue();
  }

  private double picky(String name) {
    return value(
        "informer.handler." + name,
        "informer",
        "configmaps",
        "handler",
        "metersTest.Handlers.picky");
  }

  @Test
  void metersFollowWhatHappens() {
    start();
    Handlers handlers = app.context.getBean(Handlers.class);
    Waits.join(app.context.getBean(Informer.class).whenSynced());
    eventually(() -> assertThat(value("informer.leader", "lease", "shop")).isOne());
    CLUSTER.put("test", "bad", "1");
    eventually(() -> assertThat(picky("given.up")).isOne());
    CLUSTER.put("test", "slow", "1");
    eventually(() -> assertThat(picky("running.age")).isPositive());
    Stream.of("1", "2", "3").forEach(value -> CLUSTER.put("test", "waiting", value));
    eventually(
        () ->
            assertThat(
                    Stream.of("events", "lists", "objects", "errors", "reconnects", "misfits")
                        .map(name -> value("informer." + name)))
                .containsExactly(5.0, 1.0, 3.0, 0.0, 0.0, 0.0));
    assertThat(Stream.of("backlog", "merged", "failures", "wait").map(this::picky))
        .containsExactly(2.0, 2.0, 2.0, 3.0);
    assertThat(
            Stream.of(InformerState.values())
                .map(state -> value("informer.state", "state", state.name())))
        .containsExactly(0.0, 1.0, 0.0, 0.0, 0.0);
    assertThat(value("informer.stored")).isBetween(300.0, 3000.0);
    assertThat(
            registry
                .get("informer.handler.calls")
                .tags("type", "ADDED", "error", "IllegalStateException")
                .timer()
                .count())
        .isEqualTo(2);
    assertThat(handlers.observed)
        .contains("metersTest.Handlers.picky [keyValue(attempt=2),keyValue(key=test/bad)]");
    assertThat(registry.getMeters())
        .flatMap(meter -> meter.getId().getTags())
        .noneMatch(tag -> tag.getValue().contains("test/bad"));
    assertThat(handlersWith("overflows")).containsExactly("metersTest.Handlers.share");
    assertThat(handlersWith("slowed")).containsExactly("metersTest.Handlers.reconcile");
    handlers.leave.release();
  }

  private Stream<String> handlersWith(String counter) {
    return registry.find("informer.handler." + counter).meters().stream()
        .map(meter -> meter.getId().getTag("handler"));
  }

  @Test
  void leaseThatABeanAskedForAtStartHasItsMeterWithNoInformer() {
    registry = new SimpleMeterRegistry();
    try (App bare = App.start(CLUSTER.connection(), "spring.application.name=shop")) {
      InformerLeadership leadership = bare.getBean(InformerLeadership.class);
      eventually(() -> assertThat(leadership.isLeader()).isTrue());

      InformerMeters.bind(bare.getBean(Engine.class), registry);

      assertThat(value("informer.leader", "lease", "shop")).isOne();
    }
  }

  @Test
  void metersGoWhenTheirInformerDoes() {
    start();
    CLUSTER.put("test", "a", "1");
    Supplier<List<String>> names =
        () ->
            Search.in(registry).tag("informer", "tenant").meters().stream()
                .map(meter -> meter.getId().getName())
                .toList();
    for (int round = 0; round < 3; round++) {
      try (CloseableInformer<ConfigMap> tenant =
          app.context
              .getBean(Informers.class)
              .open(InformerSpec.of(ConfigMap.class).named("tenant"))) {
        Recorder.on(tenant);
        eventually(
            () ->
                assertThat(names.get())
                    .contains(
                        "informer.objects", "informer.handler.backlog", "informer.handler.calls"));
        assertThat(value("informer.objects", "informer", "tenant")).isOne();
      }
      eventually(() -> assertThat(names.get()).isEmpty());
    }
  }

  static class OfFleet {
    @InformerHandler
    void changed(InformerEvent<ConfigMap> event) {}
  }

  @ParameterizedTest
  @ValueSource(strings = {"metrics.tags", "observations.key-values"})
  void commonTagNamedClusterSurvivesBesideTheWatchedCluster(String common) {
    CLUSTER.put("test", "a", "1");
    app =
        new WebApp(
            CLUSTER.connection(),
            List.of(OfFleet.class),
            "informers.watch.configmaps.all-clusters=true",
            "management." + common + ".cluster=home",
            "management.endpoints.web.exposure.include=*");

    eventually(
        () ->
            assertThat(app.get("/actuator/prometheus").body())
                .containsPattern(
                    "informer_handler_calls_seconds_count\\{cluster=\"home\",.*,watched_cluster=\"\\*\"")
                .containsPattern(
                    "informer_objects\\{"
                        + (common.startsWith("metrics") ? "cluster=\"home\"," : "")
                        + "informer=\"configmaps\",watched_cluster=\"local\"} 1"));
  }

  @Test
  void alertRulesAndTheManualNameWhatAScrapeShows() throws Exception {
    start();
    CLUSTER.put("test", "a", "1");
    eventually(
        () ->
            assertThat(app.get("/actuator/prometheus").body())
                .contains("informer_handler_calls_seconds_count"));
    PrometheusMeterRegistry ofFleet = new PrometheusMeterRegistry(PrometheusConfig.DEFAULT);
    try (App fleet = App.start(CLUSTER.connection(), "informers.watch.pods.all-clusters=true")) {
      InformerMeters.bind(fleet.getBean(Engine.class), ofFleet);
    }
    assertThat(matches("informer_\\w+", Files.readString(Path.of("../docs/alerts.yaml"))))
        .hasSizeGreaterThan(5)
        .isSubsetOf(
            matches(
                "(?m)^informer_\\w+", app.get("/actuator/prometheus").body() + ofFleet.scrape()));
    assertThat(
            matches(
                "(?<=`)informer\\.[a-z.]+(?=`)",
                Files.readString(Path.of("../docs/operating.md"))
                    + Files.readString(Path.of("../docs/replicas.md"))))
        .containsExactlyInAnyOrderElementsOf(
            Stream.of(registry, ofFleet)
                .flatMap(each -> each.getMeters().stream())
                .map(meter -> meter.getId().getName())
                .filter(name -> name.startsWith("informer."))
                .collect(Collectors.toSet()));
  }

  private static Set<String> matches(String pattern, String text) {
    return Pattern.compile(pattern)
        .matcher(text)
        .results()
        .map(MatchResult::group)
        .collect(Collectors.toSet());
  }
}
