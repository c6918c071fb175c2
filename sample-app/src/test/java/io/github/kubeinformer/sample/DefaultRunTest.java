package io.github.kubeinformer.sample;

import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import java.time.Duration;
import java.util.function.Function;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.test.context.SpringBootTest;
import org.springframework.boot.test.web.server.LocalServerPort;
import org.springframework.test.annotation.DirtiesContext;
import org.springframework.web.client.RestClient;

/** The application as a newcomer starts it. */
@SpringBootTest(
    webEnvironment = SpringBootTest.WebEnvironment.RANDOM_PORT,
    properties = "sample.tick=50ms")
@DirtiesContext
class DefaultRunTest {
  @Test
  void becomesReadyAndKeepsSeeingChanges(@LocalServerPort int port, @Autowired PodTracker pods) {
    Function<String, String> get =
        path ->
            RestClient.create()
                .get()
                .uri("http://127.0.0.1:" + port + path)
                .retrieve()
                .body(String.class);
    await()
        .atMost(Duration.ofMinutes(1))
        .ignoreExceptions()
        .untilAsserted(
            () -> {
              assertThat(get.apply("/actuator/health/readiness")).contains("UP");
              assertThat(get.apply("/services/shop/cart")).contains("192.0.2.");
              assertThat(pods.summary().changes()).isGreaterThan(5);
            });
  }
}
