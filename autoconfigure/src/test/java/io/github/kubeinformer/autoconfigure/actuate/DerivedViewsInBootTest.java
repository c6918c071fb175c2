package io.github.kubeinformer.autoconfigure.actuate;

import static io.github.kubeinformer.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.Secret;
import io.github.kubeinformer.DerivedView;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.testing.MockCluster;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.Waits;
import io.github.kubeinformer.testing.WebApp;
import io.github.kubeinformer.testing.Wire;
import io.micrometer.core.instrument.MeterRegistry;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.concurrent.locks.LockSupport;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.boot.ApplicationRunner;
import org.springframework.context.annotation.Bean;
import org.springframework.util.Assert;

/** Derived views in a whole application: its start, readiness, Actuator and shutdown. */
class DerivedViewsInBootTest {
  @RegisterExtension static final MockCluster CLUSTER = new MockCluster();

  private static WebApp start(Class<?> beans, String... more) {
    return new WebApp(
        Stream.concat(CLUSTER.connection().stream(), Stream.of(more)).toList(),
        List.of(beans),
        "informers.watch.configmaps=",
        "informers.watch.secrets=",
        "management.endpoints.web.exposure.include=*");
  }

  private static String valueOf(ConfigMap map) {
    return map.getData().values().iterator().next();
  }

  static class Joined {
    Map<String, String> atStartUp;

    /** Nothing has started either informer when this waits. */
    @Bean
    DerivedView<String, String> hosts(Informer<ConfigMap> maps, Informer<Secret> secrets) {
      DerivedView<String, String> hosts =
          maps.derive(
              "hosts",
              (map, out) -> {
                Assert.state(!valueOf(map).equals("bad"), "failing on purpose");
                secrets.get("test", "tls").ifPresent(tls -> out.accept(valueOf(map), "private"));
              });
      DerivedView<String, String> plain =
          maps.derive("plain", (map, out) -> out.accept(valueOf(map), "private"));
      DerivedView<String, String> tokens =
          secrets.derive("tokens", (secret, out) -> out.accept("private", ""));
      Stream.of(hosts, plain, tokens).forEach(view -> Waits.join(view.whenSynced()));
      atStartUp = Map.copyOf(hosts);
      return hosts;
    }
  }

  @Test
  void viewCanBeAwaitedDuringStartUpAndShowsAsAHandlerDoes() throws Exception {
    CLUSTER.client.resource(Samples.secret("test", "tls", "key", "")).create();
    CLUSTER.put("test", "a", "shop.example");
    CLUSTER.put("test", "b", "shop.example");
    CLUSTER.put("test", "c", "bad");
    try (WebApp app = start(Joined.class)) {
      MeterRegistry meters = app.context.getBean(MeterRegistry.class);
      CLUSTER.put("test", "d", "other.example");

      assertThat(app.context.getBean(Joined.class).atStartUp).containsOnlyKeys("shop.example");
      assertThat(app.get("/actuator/health/informers").body())
          .contains("\"failingHandlers\":[\"hosts\"]");
      eventually(
          () -> {
            assertThat(
                    meters.get("informer.handler.failing").tag("handler", "hosts").gauge().value())
                .isOne();
            assertThat(
                    meters
                        .get("informer.handler.calls")
                        .tags("handler", "hosts", "type", "DERIVE")
                        .timers())
                .isNotEmpty();
          });
      assertThat(app.get("/actuator/informers/configmaps/test/b").body())
          .isEqualTo(
              Wire.json(
                  "{'views':[{'name':'hosts','outcome':'derived','dependsOn':['secrets:"
                      + " test/tls'],'keys':['(key 1)'],'wonByOthers':{'(key"
                      + " 1)':'test/a'}},{'name':'plain','outcome':'derived','dependsOn':[],'keys':['shop.example'],'wonByOthers':{'shop.example':'test/a'}}]}"));
      assertThat(app.get("/actuator/informers/configmaps/test/c").body()).contains("is failing on");
      assertThat(app.get("/actuator/informers/secrets/test/tls").body())
          .contains("tokens")
          .doesNotContain("private");
    }
  }

  static class Slow {
    final Semaphore leave = new Semaphore(0);

    DerivedView<String, String> derive(Informer<ConfigMap> maps) {
      return maps.derive("slow", (map, out) -> leave.acquireUninterruptibly());
    }

    @Bean
    ApplicationRunner runner(Informer<ConfigMap> maps) {
      return arguments -> derive(maps);
    }
  }

  @Test
  @SuppressWarnings("unchecked")
  void viewOfStartUpHoldsReadinessAndALaterOneDoesNot() throws Exception {
    CLUSTER.put("test", "a", "");
    try (WebApp app = start(Slow.class)) {
      Slow slow = app.context.getBean(Slow.class);
      Informer<ConfigMap> maps = app.context.getBean("configmaps", Informer.class);
      Waits.join(app.context.getBean("secrets", Informer.class).whenSynced());
      eventually(() -> assertThat(slow.leave.getQueueLength()).isOne());
      assertThat(app.probe("readiness")).isEqualTo(503);
      slow.leave.release();
      eventually(() -> assertThat(app.probe("readiness")).isEqualTo(200));

      slow.derive(maps);
      eventually(() -> assertThat(slow.leave.getQueueLength()).isOne());
      assertThat(app.probe("readiness")).isEqualTo(200);
      slow.leave.release();
    }
  }

  static class Stuck {
    @Bean
    DerivedView<String, String> stuck(Informer<ConfigMap> maps) {
      return maps.derive("stuck", (map, out) -> LockSupport.parkNanos(Long.MAX_VALUE));
    }
  }

  @Test
  void startUpTimeoutWaitsForAViewAndNamesIt() {
    CLUSTER.put("test", "a", "");

    assertThatThrownBy(() -> start(Stuck.class, "informers.startup-timeout=500ms").close())
        .hasMessageContaining("View 'stuck': Not every object has been tried.");
  }
}
