package io.github.kubeinformer.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.client.KubernetesClient;
import java.net.URI;
import java.net.http.HttpClient;
import java.net.http.HttpRequest;
import java.net.http.HttpResponse;
import java.time.Duration;
import java.util.Iterator;
import java.util.stream.Stream;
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
  void becomesReadyKeepsSeeingChangesAndRunsItsOperator() throws Exception {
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
      assertStreamsChangesAndEndsWithTheApplication(app);
    }
  }

  private static void assertStreamsChangesAndEndsWithTheApplication(
      ConfigurableApplicationContext app) throws Exception {
    Iterator<String> events = events(app, "/services/changes");

    assertThat(Stream.generate(events::next).limit(5))
        .map(event -> event.replaceAll(".*\"type\":\"(\\w+)\".*", "$1"))
        .containsExactly("PUT", "PUT", "PUT", "SYNCED", "PUT");
    app.close();
    // This would throw if the server had cut the connection at the end of its patience.
    events.forEachRemaining(event -> assertThat(event).contains("shop/"));
  }

  /** Returns the data of each Server-Sent Event, as it comes. */
  static Iterator<String> events(ConfigurableApplicationContext app, String path) throws Exception {
    URI uri =
        URI.create(
            "http://127.0.0.1:" + app.getEnvironment().getProperty("local.server.port") + path);
    return HttpClient.newHttpClient()
        .send(HttpRequest.newBuilder(uri).build(), HttpResponse.BodyHandlers.ofLines())
        .body()
        .filter(line -> line.startsWith("data:"))
        .map(line -> line.substring("data:".length()).strip())
        .iterator();
  }
}
