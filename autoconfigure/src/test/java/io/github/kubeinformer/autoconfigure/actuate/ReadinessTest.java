package io.github.kubeinformer.autoconfigure.actuate;

import static io.github.kubeinformer.testing.Waits.awaitState;
import static io.github.kubeinformer.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.Pod;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerEvent;
import io.github.kubeinformer.InformerHandler;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.InformerState;
import io.github.kubeinformer.Informers;
import io.github.kubeinformer.internal.engine.Engine;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.MockCluster;
import io.github.kubeinformer.testing.Relay;
import io.github.kubeinformer.testing.WebApp;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.Semaphore;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.ApplicationRunner;
import org.springframework.boot.CommandLineRunner;
import org.springframework.boot.DefaultApplicationArguments;
import org.springframework.boot.availability.AvailabilityChangeEvent;
import org.springframework.boot.availability.ReadinessState;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;

class ReadinessTest {

  @RegisterExtension static final MockCluster CLUSTER = new MockCluster();

  private static final String OWN_GROUP =
      "management.endpoint.health.group.mine.include=livenessState";
  private static final String NO_SERVER = "spring.main.web-application-type=none";

  @AutoClose private Relay relay;

  @BeforeEach
  void connect() throws IOException {
    relay = new Relay(CLUSTER.server.getPort());
  }

  private List<String> connection() {
    return List.of(
        "informers.client.master-url=http://127.0.0.1:" + relay.port(),
        "informers.client.namespace=test");
  }

  private WebApp start(List<Class<?>> beans, String... settings) {
    return new WebApp(
        Stream.concat(connection().stream(), Stream.of("informers.watch.configmaps=")).toList(),
        beans,
        settings);
  }

  private static void awaitReadiness(WebApp app, int code) {
    eventually(
        () ->
            assertThat(List.of(app.probe("readiness"), app.probe("liveness")))
                .containsExactly(code, 200));
  }

  @Test
  void readinessWaitsForTheSyncAndThenLatches() throws Exception {
    CLUSTER.put("test", "a", "private");
    relay.setDown(true);
    try (WebApp app =
        start(
            List.of(),
            "management.endpoint.health.probes.add-additional-paths=true",
            "informers.defaults.stale-after=1ms")) {
      eventually(
          () ->
              assertThat(app.get("/actuator/health/informers").body())
                  .contains("\"state\":\"SYNCING\"", "Cannot list configmaps in namespace 'test'"));
      assertThat(
              List.of(
                  app.probe("readiness"),
                  app.get("/readyz").statusCode(),
                  app.get("/livez").statusCode()))
          .containsExactly(503, 503, 200);
      relay.setDown(false);
      awaitReadiness(app, 200);

      relay.setDown(true);
      app.context.getBean(Informers.class).open(InformerSpec.of(Pod.class).named("late"));
      eventually(
          () ->
              assertThat(app.get("/actuator/health/informers").body())
                  .contains(
                      "\"state\":\"STALE\"", "\"objects\":1", "\"late\":{\"state\":\"SYNCING\"")
                  .doesNotContain("private"));
      assertThat(app.probe("readiness")).isEqualTo(200);
    }
  }

  @Test
  void freshWithdrawsReadinessOnlyAfterStaleAfter() throws Exception {
    try (WebApp app =
        start(
            List.of(),
            "informers.defaults.readiness=fresh",
            "informers.defaults.stale-after=1h",
            "informers.watch.pods.stale-after=100ms")) {
      awaitReadiness(app, 200);
      relay.setDown(true);
      awaitReadiness(app, 503);
      awaitState(app.context.getBean("configmaps", Informer.class), InformerState.STALE);
      assertThat(app.get("/actuator/health/informers").body())
          .containsOnlyOnce("\"ready\":true")
          .containsOnlyOnce("\"ready\":false");
      relay.setDown(false);
      awaitReadiness(app, 200);
    }
  }

  static class Slow {
    final Semaphore eventMayLeave = new Semaphore(0);
    final AtomicInteger setFailures = new AtomicInteger();
    volatile boolean setFails = true;

    @InformerHandler
    void event(InformerEvent<ConfigMap> event) throws InterruptedException {
      eventMayLeave.acquire();
    }

    @InformerHandler
    void all(List<ConfigMap> all) {
      if (setFails) {
        throw new IllegalStateException("failure " + setFailures.incrementAndGet());
      }
    }
  }

  @ParameterizedTest
  @CsvSource({"synced,200", "handled,503"})
  void wholeSetHandlersHoldReadinessAndOthersOnlyIfAsked(String rule, int whileEventHandlerIsBusy)
      throws Exception {
    CLUSTER.put("test", "a", "1");
    try (WebApp app = start(List.of(Slow.class), "informers.defaults.readiness=" + rule)) {
      Slow bean = app.context.getBean(Slow.class);
      eventually(() -> assertThat(bean.setFailures).hasValueGreaterThan(1));
      assertThat(app.probe("readiness")).isEqualTo(503);
      bean.setFails = false;
      Informer<?> informer = app.context.getBean(Informer.class);
      eventually(
          () ->
              assertThat(informer.status().handlers())
                  .anyMatch(handler -> handler.name().endsWith(".all") && handler.backlog() == 0));
      assertThat(app.probe("readiness")).isEqualTo(whileEventHandlerIsBusy);
      bean.eventMayLeave.release();
      awaitReadiness(app, 200);
    }
  }

  @ParameterizedTest
  @CsvSource({
    "informers.defaults.readiness=ignore, 200",
    "management.health.informers.enabled=false, 200",
    "management.endpoint.health.group.readiness.include=ping, 503",
    "management.health.defaults.enabled=false, 503"
  })
  void onlyAnExplicitChoiceLeavesInformersOutOfReadiness(String setting, int code)
      throws Exception {
    relay.setDown(true);
    try (WebApp app = start(List.of(), setting, OWN_GROUP)) {
      assertThat(app.probe("readiness")).isEqualTo(code);
      assertThat(app.probe("mine")).isEqualTo(200);
    }
  }

  static class Database implements HealthIndicator {
    @Override
    public Health health() {
      return Health.down().build();
    }
  }

  @Test
  void leavingInformersOutOfReadinessPullsNothingElseIn() throws Exception {
    relay.setDown(true);
    try (WebApp app =
        start(
            List.of(Database.class),
            "management.endpoint.health.group.readiness.exclude=informers",
            OWN_GROUP)) {
      assertThat(List.of(app.probe("readiness"), app.probe("mine"))).containsExactly(200, 200);

      AvailabilityChangeEvent.publish(app.context, ReadinessState.REFUSING_TRAFFIC);
      assertThat(app.probe("readiness")).isEqualTo(503);
    }
  }

  record Runner(Informer<ConfigMap> informer, List<Integer> found) implements CommandLineRunner {
    @Autowired
    Runner(Informer<ConfigMap> informer) {
      this(informer, new ArrayList<>());
    }

    @Override
    public void run(String... arguments) {
      found.add(informer.keys().size());
    }
  }

  @Test
  void startupTimeoutHoldsRunnersBackAndFailsWithTheReason() {
    CLUSTER.put("test", "a", "1");
    relay.silenceNext(1);
    CompletableFuture.runAsync(
        () -> {
          eventually(() -> assertThat(relay.connections()).isPositive());
          relay.cut();
        });
    try (WebApp app = start(List.of(Runner.class), "informers.startup-timeout=1m", NO_SERVER)) {
      assertThat(app.context.getBean(Runner.class).found()).containsExactly(1);
    }
    relay.setDown(true);
    assertThatThrownBy(() -> start(List.of(), "informers.startup-timeout=2s", NO_SERVER))
        .hasMessageContainingAll(
            "informers.startup-timeout", "'configmaps': Cannot list", "raise the timeout");
  }

  @Test
  void unlistedClusterSecretsShowAsWhatHoldsReadinessAndHoldRunnersBack() throws Exception {
    relay.setDown(true);
    try (App app =
        App.start(
            connection(),
            "informers.cluster-secrets.label-selector=cluster",
            "informers.startup-timeout=1ms")) {
      HealthIndicator indicator = new InformersHealthIndicator(app.getBean(Engine.class));
      Supplier<String> health =
          () -> indicator.health().getStatus() + " " + indicator.health().getDetails();

      eventually(() -> assertThat(health.get()).contains("Cannot list secrets"));
      assertThat(health.get()).contains("OUT_OF_SERVICE {cluster-secrets=", "ready=false");
      ApplicationRunner wait = app.getBean(ApplicationRunner.class);
      assertThatThrownBy(() -> wait.run(new DefaultApplicationArguments()))
          .hasMessageContaining("'cluster-secrets': Cannot list secrets");

      relay.setDown(false);
      eventually(() -> assertThat(health.get()).contains("UP {cluster-secrets=", "ready=true"));
      wait.run(new DefaultApplicationArguments());
    }
  }

  @Test
  void worksOnASeparateManagementPort() throws Exception {
    relay.setDown(true);
    try (WebApp app =
        start(
            List.of(),
            "management.server.port=0",
            "management.server.address=127.0.0.1",
            "management.endpoints.web.exposure.include=*")) {
      String port = "local.management.port";
      assertThat(app.send("GET", port, "/actuator/health/readiness").statusCode()).isEqualTo(503);
      relay.setDown(false);
      eventually(
          () ->
              assertThat(app.send("GET", port, "/actuator/health/readiness").statusCode())
                  .isEqualTo(200));
      assertThat(app.send("GET", port, "/actuator/informers").body()).contains("SYNCED");
      assertThat(app.get("/actuator/informers").statusCode()).isEqualTo(404);
    }
  }

  @Test
  void lazyInitializationStillHoldsReadinessAndFindsHandlers() throws Exception {
    CLUSTER.put("test", "a", "1");
    relay.setDown(true);
    try (WebApp app =
        start(List.of(Slow.class), "spring.main.lazy-initialization=true", OWN_GROUP)) {
      assertThat(List.of(app.probe("readiness"), app.probe("mine"))).containsExactly(503, 200);
      relay.setDown(false);
      Informer<?> informer = app.context.getBean(Informer.class);
      eventually(
          () ->
              assertThat(informer.status().handlers())
                  .anyMatch(
                      handler ->
                          handler.longestRunningCall().isPresent()
                              && handler.name().endsWith(".event")));
      app.context.getBean(Slow.class).eventMayLeave.release();
    }
  }
}
