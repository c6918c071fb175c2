package io.github.kubeinformer.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.kubeinformer.InformerState;
import io.github.kubeinformer.InformerStatus;
import io.github.kubeinformer.InformerView;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.testing.Call;
import io.github.kubeinformer.testing.Widget;
import io.github.kubeinformer.testing.Wire;
import java.time.Duration;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** Which troubles of a watch mean that its server does not answer, so that writes are held back. */
class ReachabilityTest {
  @AutoClose private final Script script = new Script();
  private final CachedInformer<Widget> informer =
      (CachedInformer<Widget>) script.open(Script.WIDGETS);

  @ParameterizedTest
  @CsvSource({
    "401,false",
    "403,false",
    "429,false",
    "500,false",
    "502,true",
    "503,true",
    "504,true"
  })
  void refusalIsAnAnswerUnlessItSaysThatTheServerIsAway(int code, boolean unreachable) {
    script.sync().end();
    script.serve(Duration.ofMinutes(1), call -> call.refuse(code));

    assertThat(informer.status().state()).isEqualTo(InformerState.STALE);
    assertThat(informer.isUnreachable("ns")).isEqualTo(unreachable);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void brokenOrSilentConnectionIsNoAnswerForItsNamespaceUntilItWorks(boolean broken) {
    script.sync().end();
    script.serve(Duration.ofMinutes(1), broken ? Call::cut : call -> {});

    assertThat(List.of("ns", "", "other"))
        .map(informer::isUnreachable)
        .containsExactly(true, true, false);

    script.serve(Duration.ofMinutes(2), script.quiet(10));
    assertThat(informer.isUnreachable("ns")).isFalse();
  }

  @Test
  void blockedProjectionSaysNothingOfTheServer() {
    Call watch = script.sync();
    InformerView<String> meanwhile =
        informer.view(
            widget -> {
              script.timer.advance(Duration.ofMinutes(1), () -> {});
              InformerStatus status = CompletableFuture.supplyAsync(informer::status).join();
              return status.problem().orElseThrow().message()
                  + " Unreachable: "
                  + informer.isUnreachable("ns");
            });

    watch.event("ADDED", Wire.widget("a", 11));

    assertThat(meanwhile.get("ns", "a"))
        .contains("its thread is blocked")
        .endsWith("Unreachable: false");
  }
}
