package io.github.kubeinformer.internal.delivery;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.kubeinformer.EventType;
import io.github.kubeinformer.HandlerOptions;
import io.github.kubeinformer.ResourceBindingException;
import io.github.kubeinformer.testing.Logs;
import io.github.kubeinformer.testing.Wire;
import java.time.Duration;
import org.junit.jupiter.api.Test;

/** Promise 6, for handlers: they keep the last state that fitted. */
class MisfitTest {

  private static final String MISFIT = "\"s3cret\"";

  private final Bench bench = new Bench();

  private void acceptedThenMisfit(HandlerOptions options) {
    bench.put("a", 1);
    bench.subscribe(options);
    bench.run();
    bench.put("a", MISFIT);
    assertThat(bench.run()).isEmpty();
  }

  @Test
  void previousIsTheLastStateThatFitted() {
    acceptedThenMisfit(Bench.ALL);
    bench.put("a", 3);
    assertThat(bench.run()).containsExactly("UPDATED a=3<1");
  }

  @Test
  void deletionOfAMisfitIsNotLost() {
    acceptedThenMisfit(Bench.ALL);
    bench.delete("a");
    assertThat(bench.run()).containsExactly("DELETED a=1<1");
  }

  @Test
  void deletionOfAMisfitIsNotLostByAHandlerThatSkipsUpdates() {
    acceptedThenMisfit(Bench.ALL.on(EventType.DELETED));
    bench.delete("a");
    assertThat(bench.run()).containsExactly("DELETED a=1<1");
  }

  @Test
  void objectThatNeverFittedIsNeverMentionedUntilItDoes() {
    bench.subscribe(Bench.ALL);
    bench.put("a", MISFIT);
    bench.put("b", MISFIT);
    assertThat(bench.run()).isEmpty();
    bench.delete("a");
    bench.put("b", 2);
    assertThat(bench.run()).containsExactly("ADDED b=2");
  }

  @Test
  void failedCallIsStillRetriedAfterAMisfit() {
    bench.subscribe(Bench.ALL);
    bench.duringNextCall(() -> bench.put("a", MISFIT), true);
    bench.put("a", 1);
    assertThat(bench.run(Duration.ofMinutes(1))).containsExactly("ADDED a=1", "ADDED a=1");
  }

  @Test
  void changeHiddenByAMisfitStatusIsNotSkipped() {
    bench.put("a", 1);
    bench.subscribe(Bench.ALL.skippingStatusUpdates());
    bench.run();
    bench.store.put(Wire.scan(Wire.widget("a", "anull", 50, 2, 2, MISFIT)));
    assertThat(bench.run()).isEmpty();
    bench.store.put(Wire.scan(Wire.widget("a", "anull", 51, 2, 2, 0)));
    assertThat(bench.run()).containsExactly("UPDATED a=2<1");
  }

  @Test
  void misfitIsLoggedOnceByKeyAndFieldWithoutItsContent() {
    try (Logs logs = new Logs()) {
      acceptedThenMisfit(Bench.ALL);
      assertThatThrownBy(() -> bench.decoder.decode(bench.store.snapshot().get(0)))
          .isInstanceOf(ResourceBindingException.class)
          .hasMessageContainingAll("'ns/a'", "'spec.size'")
          .hasMessageNotContaining("s3cret")
          .hasNoCause();
      assertThat(logs.with("'spec.size'")).hasSize(1);
      assertThat(logs.with("s3cret")).isEmpty();
    }
  }
}
