package io.github.kubeinformer.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.github.kubeinformer.CloseableInformer;
import io.github.kubeinformer.HandlerOptions;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.InformerState;
import io.github.kubeinformer.testing.Call;
import io.github.kubeinformer.testing.Logs;
import io.github.kubeinformer.testing.Recorder;
import io.github.kubeinformer.testing.Widget;
import io.github.kubeinformer.testing.Wire;
import java.time.Duration;
import java.util.function.Consumer;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

/** What counts as proof that a resource is gone. */
class AbsenceTest {

  private static final String NO_WIDGETS =
      Wire.json("{'resources':[{'name':'gadgets','kind':'Gadget'}]}");
  private static final String WIDGETS =
      Wire.json("{'resources':[{'name':'widgets','kind':'Widget','namespaced':true}]}");

  @AutoClose private final Script script = new Script();
  private final Informer<Widget> informer = script.open(Script.WIDGETS.optional());

  private static Consumer<Call> refusing(int code, String discovery) {
    return call -> {
      if (call.path().equals("/apis/acme.test/v1")) {
        call.open().send(discovery).end();
      } else {
        call.refuse(code);
      }
    };
  }

  @Test
  void passing404NeverEmptiesTheCacheEvenIfDiscoveryAgreesOnce() {
    script.sync(Wire.widget("a", 1)).end();
    script.expect("watch from 10").refuse(404);
    script.expect("/apis/acme.test/v1").open().send(NO_WIDGETS).end();
    script.expect("watch from 10").open();
    script.pass(Duration.ofSeconds(2));

    assertThat(informer.keys()).hasSize(1);
    assertThat(script.states)
        .containsExactly(InformerState.SYNCED, InformerState.STALE, InformerState.SYNCED);
  }

  @ParameterizedTest
  @CsvSource({"true,false,ABSENT", "true,true,SYNCING", "false,false,SYNCING"})
  void resourceIsAbsentWithoutAPauseOnlyIfAReadyServerStillLacksIt(
      boolean ready, boolean servedByThen, InformerState state) {
    script.expect("list").refuse(404);
    script.expect("/apis/acme.test/v1").open().send(NO_WIDGETS).end();
    if (ready) {
      script.expect("/readyz").open().send("ok").end();
      script.expect("/apis/acme.test/v1").open().send(servedByThen ? WIDGETS : NO_WIDGETS).end();
    } else {
      script.expect("/readyz").refuse(500);
    }
    script.settle();

    assertThat(informer.status().state()).isEqualTo(state);
    assertThat(script.now()).isZero();
  }

  @ParameterizedTest
  @CsvSource({"403,true", "404,true", "403,false", "404,false"})
  void refusalIsAbsenceOnlyIfDiscoverySaysSo(int code, boolean served) {
    script.sync(Wire.widget("a", 1)).end();
    script.serve(Duration.ofMinutes(1), refusing(code, served ? WIDGETS : NO_WIDGETS));
    assertThat(informer.status().state())
        .isEqualTo(served ? InformerState.STALE : InformerState.ABSENT);
    assertThat(informer.keys()).hasSize(served ? 1 : 0);
  }

  @Test
  void objectsOfAnOptionalResourceLeaveAsAScopeChangeWhileARequiredOneKeepsThem() {
    Informer<Widget> required = script.open(Script.WIDGETS);
    Recorder<Widget> handler = new Recorder<>();
    informer.subscribe(handler);
    script.sync(Wire.widget("a", 1)).end();
    script.serve(Duration.ofMinutes(1), refusing(404, NO_WIDGETS));

    assertThat(handler.seen()).containsExactly("ADDED a INITIAL", "DELETED a SCOPE_CHANGE");
    assertThat(required.keys()).hasSize(1);
    assertThat(required.status().state()).isEqualTo(InformerState.ABSENT);

    script.serve(Duration.ofSeconds(30), script.quiet(20));
    assertThat(required.keys()).isEmpty();
    assertThat(handler.seen()).as("the old objects do not come back").hasSize(2);
    assertThat(informer.status().state()).isEqualTo(InformerState.SYNCED);
  }

  @Test
  void optionalResourceThatGoesIsNoCauseForAWarning() {
    try (Logs logs = new Logs()) {
      script.sync(Wire.widget("a", 1)).end();
      script.serve(Duration.ofMinutes(1), refusing(404, NO_WIDGETS));
      assertThat(logs.with("Informer "))
          .allMatch(line -> line.startsWith("INFO"))
          .anyMatch(line -> line.contains("with 1 object."))
          .anyMatch(line -> line.contains("is ABSENT"));
    }
  }

  @Test
  void closedInformerSendsNothingMoreAndLeavesNoTimer() {
    CloseableInformer<GenericKubernetesResource> byName =
        script.open(InformerSpec.of("things.acme.test").withRelist(Duration.ofMinutes(1)));
    byName.subscribe(HandlerOptions.defaults().withResync(Duration.ofSeconds(5)), event -> {});
    script.serve(Duration.ofSeconds(30), refusing(404, NO_WIDGETS));
    byName.close();
    ((CloseableInformer<Widget>) informer).close();

    assertThat(script.serve(Duration.ofSeconds(1), Call::cut)).isEmpty();
    assertThat(script.timer.next()).isEmpty();
  }

  /** Plays a server with no matching namespace. */
  private static Consumer<Call> withoutNamespaces(Script script, String discovery) {
    return call -> {
      if (call.path().equals("/apis/acme.test/v1")) {
        call.open().send(discovery).end();
      } else if (call.path().equals("/apis")) {
        call.open()
            .send(Wire.json("{'groups':[{'name':'acme.test','versions':[{'version':'v1'}]}]}"))
            .end();
      } else {
        script.quiet(10).accept(call);
      }
    };
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void informerWithNoNamespaceToWatchFollowsItsResourceAllTheSame(boolean optional) {
    try (Script alone = new Script()) {
      InformerSpec<Widget> spec = Script.WIDGETS.inNamespacesMatching("team");
      Informer<Widget> selected = alone.open(optional ? spec.optional() : spec);

      alone.serve(Duration.ofSeconds(5), withoutNamespaces(alone, NO_WIDGETS));
      assertThat(alone.states).containsExactly(InformerState.ABSENT);
      assertThat(selected.whenSynced().toCompletableFuture().isDone()).isEqualTo(optional);

      alone.serve(Duration.ofSeconds(30), withoutNamespaces(alone, WIDGETS));
      alone.serve(Duration.ofSeconds(30), withoutNamespaces(alone, NO_WIDGETS));
      assertThat(alone.states)
          .containsExactly(InformerState.ABSENT, InformerState.SYNCED, InformerState.ABSENT);
    }
  }

  @Test
  void informerWithNoNamespaceToWatchSyncsThoughDiscoveryIsRefused() {
    try (Script alone = new Script()) {
      alone.open(Script.WIDGETS.inNamespacesMatching("team"));

      alone.serve(
          Duration.ofSeconds(30),
          call -> {
            if (call.path().startsWith("/apis")) {
              call.refuse(403);
            } else {
              alone.quiet(10).accept(call);
            }
          });

      assertThat(alone.states).containsExactly(InformerState.SYNCED);
    }
  }
}
