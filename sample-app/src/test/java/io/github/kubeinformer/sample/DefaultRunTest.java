package io.github.kubeinformer.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.client.KubernetesClient;
import java.time.Duration;
import org.junit.jupiter.api.Test;
import org.springframework.boot.SpringApplication;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.web.client.RestClient;

/** The application as a newcomer starts it. */
class DefaultRunTest {
  static String get(ConfigurableApplicationContext app, String path) {
    String root = "http://127.0.0.1:" + app.getEnvironment().getProperty("local.server.port");
    return RestClient.create().get().uri(root + path).retrieve().body(String.class);
  }

  @Test
  void becomesReadyKeepsSeeingChangesAndRunsItsOperator() {
    try (ConfigurableApplicationContext app =
        SpringApplication.run(
            SampleApplication.class,
            "--server.port=0",
            "--sample.tick=50ms",
            "--informer-test.real-server=false")) {
      await()
          .atMost(Duration.ofMinutes(1))
          .ignoreExceptions()
          .untilAsserted(
              () -> {
                assertThat(get(app, "/actuator/health/readiness")).contains("UP");
                assertThat(get(app, "/services/shop/cart")).contains("192.0.2.");
                assertThat(app.getBean(PodTracker.class).summary().changes()).isGreaterThan(15);
                assertThat(get(app, "/hosts")).isEqualTo("{\"shop/front\":\"shop.example\"}");
                assertThat(get(app, "/actuator/informers/sites/shop/front"))
                    .contains("secrets: shop/front-tls");
                Site site =
                    app.getBean(KubernetesClient.class)
                        .resources(Site.class)
                        .inNamespace("shop")
                        .withName("front")
                        .get();
                assertThat(site.getStatus().conditions().get(0).getStatus()).isEqualTo("True");
              });
    }
  }
}
