package io.github.kubeinformer.internal.client;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.kubeinformer.internal.support.VirtualTimer;
import io.github.kubeinformer.testing.Wire;
import java.util.Objects;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;

class ThrottleTest {
  @ParameterizedTest
  @CsvSource({
    "Too many requests,30",
    ",30",
    "storage is (re)initializing,0",
    "admission webhook denied the request: too many requests,0"
  })
  void onlyABusyServerPausesAllRequests(String message, int seconds) {
    Throttle throttle = new Throttle(new VirtualTimer());

    throttle.note(
        429,
        "30",
        Wire.json("{'kind':'Status','message':'%s'}", Objects.toString(message, ""))
            .getBytes(UTF_8));

    assertThat(throttle.left()).hasSeconds(seconds);
  }
}
