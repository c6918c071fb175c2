package io.github.kubeinformer;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalArgumentException;
import static org.junit.jupiter.api.Named.named;

import io.github.kubeinformer.internal.options.OptionValues;
import java.time.Duration;
import java.util.List;
import java.util.function.UnaryOperator;
import org.junit.jupiter.api.Named;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.MethodSource;

/** Code may give the same periods as the settings: zero, or from 1 ms to 365 days. */
class PeriodsFromCodeTest {
  private static final InformerSpec<?> SPEC = InformerSpec.of("pods");

  /** Each sets a period, and returns it as it was kept. */
  static List<Named<UnaryOperator<Duration>>> setters() {
    return List.of(
        named("an informer's resync", period -> OptionValues.of(SPEC.withResync(period)).resync()),
        named("an informer's relist", period -> OptionValues.of(SPEC.withRelist(period)).relist()),
        named(
            "a handler's resync",
            period ->
                OptionValues.of(HandlerOptions.defaults().withResync(period))
                    .resync()
                    .orElseThrow()),
        named(
            "a reconciler's resync",
            period ->
                OptionValues.of(ReconcilerOptions.defaults().withResync(period))
                    .handler()
                    .resync()
                    .orElseThrow()),
        named(
            "a reconciler's timeout",
            period -> OptionValues.of(ReconcilerOptions.defaults().withTimeout(period)).timeout()));
  }

  @ParameterizedTest
  @MethodSource("setters")
  void periodOutOfRangeIsRefused(UnaryOperator<Duration> setter) {
    for (Duration period :
        List.of(
            Duration.ofNanos(1),
            Duration.ofNanos(999_999),
            Duration.ofNanos(-1),
            Duration.ofDays(365).plusNanos(1),
            Duration.ofSeconds(Long.MAX_VALUE))) {
      assertThatIllegalArgumentException()
          .isThrownBy(() -> setter.apply(period))
          .withMessageContainingAll("between 1 ms and 365 days", period.toString());
    }
  }

  @ParameterizedTest
  @MethodSource("setters")
  void periodInRangeIsKept(UnaryOperator<Duration> setter) {
    assertThat(List.of(Duration.ZERO, Duration.ofMillis(1), Duration.ofDays(365)))
        .allSatisfy(period -> assertThat(setter.apply(period)).isEqualTo(period));
  }
}
