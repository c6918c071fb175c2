package io.github.kubeinformer.internal.engine;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.github.kubeinformer.CloseableInformer;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerNotSyncedException;
import io.github.kubeinformer.InformerProblem;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.InformerState;
import io.github.kubeinformer.testing.Call;
import io.github.kubeinformer.testing.Widget;
import io.github.kubeinformer.testing.Wire;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.function.Consumer;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** One namespace's trouble is its own, and no stage is left waiting for it. */
class NamespacesTest {

  private static final InformerSpec<Widget> SELECTED = Script.WIDGETS.inNamespacesMatching("team");
  private static final String WIDGETS =
      Wire.json("{'resources':[{'name':'widgets','kind':'Widget','namespaced':true}]}");

  @AutoClose private final Script script = new Script();
  private final List<String> namespaces = new ArrayList<>(List.of("bad", "ns"));
  private Consumer<Call> inBad = script.quiet(10);
  private Call namespaceWatch;

  private static String namespace(String name, int version) {
    return Wire.json("{'metadata':{'name':'%s','uid':'u','resourceVersion':'%d'}}", name, version);
  }

  private List<Call> serve(Duration time) {
    return script.serve(
        time,
        call -> {
          if (call.path().contains("/namespaces/bad")) {
            inBad.accept(call);
          } else if (call.path().equals("/apis/acme.test/v1")) {
            call.open().send(WIDGETS).end();
          } else if (call.path().equals("/api/v1/namespaces") && call.what().equals("list")) {
            call.list(
                10, namespaces.stream().map(name -> namespace(name, 1)).toArray(String[]::new));
          } else {
            namespaceWatch = call.path().equals("/api/v1/namespaces") ? call : namespaceWatch;
            script.quiet(10).accept(call);
          }
        });
  }

  private static long listsOfTheHealthyOne(List<Call> calls) {
    return calls.stream()
        .filter(call -> call.what().equals("list") && call.path().contains("/ns/"))
        .count();
  }

  @ParameterizedTest
  @ValueSource(strings = {"500", "hangs", "breaks"})
  void namespaceThatCannotBeListedIsPassedOverAndNamed(String fault) {
    inBad =
        Map.<String, Consumer<Call>>of(
                "500", call -> call.refuse(500), "hangs", call -> {}, "breaks", Call::cut)
            .get(fault);
    Informer<Widget> informer = script.open(SELECTED);

    serve(Duration.ofSeconds(25));

    assertThat(informer.whenSynced()).isCompleted();
    assertThat(informer.status().problems())
        .map(InformerProblem::namespace)
        .containsExactly(Optional.of("bad"));
    assertThat(informer.get("ns", "a")).isEmpty();
    assertThatThrownBy(() -> informer.get("bad", "a"))
        .isInstanceOf(InformerNotSyncedException.class);
    assertThat(informer.byIndex("namespace", "ns")).isEmpty();
    assertThatThrownBy(() -> informer.byIndex("namespace", "bad"))
        .isInstanceOf(InformerNotSyncedException.class);
  }

  @Test
  void passingRefusalIsWaitedOut() {
    inBad = call -> call.refuse(429);
    Informer<Widget> informer = script.open(SELECTED);
    serve(Duration.ofSeconds(1));
    assertThat(informer.whenSynced()).isNotCompleted();

    inBad = script.quiet(10);
    serve(Duration.ofSeconds(5));
    assertThat(script.states).containsExactly(InformerState.SYNCED);
  }

  @Test
  void outageInTheMiddleOfTheFirstSyncIsNoSync() {
    Informer<Widget> informer = script.open(SELECTED);
    script.expect("list").list(10, namespace("ns", 1));
    script.expect("watch from 10").open().cut();

    script.serve(Duration.ofMinutes(5), Call::cut);

    assertThat(informer.status().state()).isEqualTo(InformerState.SYNCING);
  }

  @Test
  void relistCompletesAndItsPeriodGoesOnWhenANamespaceLeavesMeanwhile() {
    Informer<Widget> informer = script.open(SELECTED.withRelist(Duration.ofSeconds(5)));
    serve(Duration.ofSeconds(2));
    inBad = call -> {};
    CompletionStage<Void> relisted = informer.relist();
    serve(Duration.ofSeconds(5));
    assertThat(relisted).isNotDone();

    namespaceWatch.event("DELETED", namespace("bad", 11));

    assertThat(relisted).isCompleted();
    assertThat(listsOfTheHealthyOne(serve(Duration.ofMinutes(1)))).isGreaterThanOrEqualTo(10);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void refusedNamespaceFailsARelistAndStopsNoOthersPeriod(boolean selected) {
    InformerSpec<Widget> spec = selected ? SELECTED : Script.WIDGETS.inNamespaces(namespaces);
    Informer<Widget> informer = script.open(spec.withRelist(Duration.ofSeconds(5)));
    serve(Duration.ofSeconds(2));
    inBad = call -> call.refuse(403);

    CompletableFuture<Void> relisted = informer.relist().toCompletableFuture();

    assertThat(listsOfTheHealthyOne(serve(Duration.ofMinutes(1)))).isGreaterThanOrEqualTo(10);
    assertThatThrownBy(() -> relisted.getNow(null))
        .hasCauseInstanceOf(IllegalStateException.class)
        .hasMessageContaining("May not list widgets.acme.test in namespace 'bad'");
  }

  @ParameterizedTest
  @ValueSource(ints = {4, 20})
  void hangingListsHoldUpNeitherAnothersSyncNorItsRelists(int hanging) {
    inBad = call -> {};
    IntStream.range(0, hanging).forEach(i -> script.open(Script.WIDGETS.inNamespaces("bad" + i)));
    Informer<Widget> unrelated = script.open(Script.WIDGETS);

    serve(Duration.ofSeconds(hanging / 2));
    assertThat(unrelated.whenSynced()).isCompleted();

    for (int round = 0; round < 10; round++) {
      serve(Duration.ofSeconds(37));
      CompletionStage<Void> relisted = unrelated.relist();
      serve(Duration.ZERO);
      assertThat(relisted).isCompleted();
    }
  }

  @Test
  void followerHearsOnlyOfTheInformerThatChanged() {
    List<String> heard = new ArrayList<>();
    IntStream.range(0, 10).forEach(i -> script.open(Script.WIDGETS.named("other")));
    script.engine.follow(heard::add);
    serve(Duration.ofSeconds(2));
    heard.clear();

    CloseableInformer<Widget> mine = script.open(Script.WIDGETS.named("mine"));
    mine.subscribe(event -> {});
    mine.close();
    script.settle();

    assertThat(heard).containsOnly("mine");
  }
}
