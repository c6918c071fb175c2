package io.github.kubeinformer.internal.engine;

import static io.github.kubeinformer.internal.engine.Widgets.name;
import static io.github.kubeinformer.internal.engine.Widgets.size;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.kubeinformer.CloseableInformer;
import io.github.kubeinformer.DerivedView;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.ResourceGoneException;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.informer.tracking.DependencyIndex;
import io.github.kubeinformer.testing.Widget;
import java.time.Duration;
import java.time.temporal.ChronoUnit;
import java.util.ArrayList;
import java.util.List;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.TimeoutException;
import java.util.concurrent.atomic.AtomicInteger;
import java.util.function.Supplier;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Waiting for one object's state, and for a result from any informers. */
class WaitsTest {
  private static final Duration MINUTE = Duration.ofMinutes(1);

  @AutoClose private final Widgets server = new Widgets();
  private final CloseableInformer<Widget> jobs = server.open("ns");
  private final List<Integer> tested = new ArrayList<>();

  private CompletableFuture<Widget> whenSizeIs(int size, Widget widget) {
    CompletionStage<Widget> stage =
        jobs.whenMatches(widget, state -> tested.add(size(state)) && size(state) == size, MINUTE);
    server.script.settle();
    return stage.toCompletableFuture();
  }

  private <R> CompletableFuture<R> whenPresent(Supplier<Optional<R>> read) {
    CompletionStage<R> stage = server.script.engine.derivations().whenPresent(read, MINUTE);
    server.script.settle();
    return stage.toCompletableFuture();
  }

  private static Throwable failureOf(CompletionStage<?> stage) {
    assertThat(stage).isCompletedExceptionally();
    return stage.toCompletableFuture().handle((result, failure) -> failure).join();
  }

  private static void assertGone(CompletionStage<?> stage, int lastSize, boolean isFinal) {
    assertThat(failureOf(stage))
        .isInstanceOfSatisfying(
            ResourceGoneException.class,
            gone -> {
              assertThat(size((Widget) gone.lastState())).isEqualTo(lastSize);
              assertThat(gone.isFinal()).isEqualTo(isFinal);
            });
  }

  @Test
  void everyStateIsTestedEvenIfTheObjectIsGoneBeforeTheFirstTest() {
    CompletableFuture<Widget> done = whenSizeIs(3, server.create("ns/a", 1));
    IntStream.rangeClosed(2, 4).forEach(size -> server.write("ns/a", size, ""));
    server.delete("ns/a");

    assertThat(done).isCompletedWithValueMatching(state -> size(state) == 3);
    assertThat(tested).containsExactly(1, 2, 3);
  }

  @Test
  void givenStateAndANewerCachedOneAreTestedButNoOlderOne() {
    server.put("ns/a", 1);
    server.write("ns/a", 2, "");
    Widget reply = server.create("ns/a", 3);
    CompletableFuture<Widget> old = whenSizeIs(1, reply);
    server.put("ns/a", 4);
    assertThat(old).isNotDone();
    assertThat(tested).containsExactly(3, 4);

    assertThat(whenSizeIs(3, reply)).isCompletedWithValue(reply);
    assertThat(whenSizeIs(4, reply)).isCompleted();
    assertThat(jobs.whenMatches(reply, any -> true, Duration.ZERO))
        .satisfies(stage -> server.serve())
        .isCompleted();
  }

  @Test
  void lastStateOfADeletionIsTested() {
    Widget job = server.create("ns/a", 1);
    CompletableFuture<Widget> done = whenSizeIs(2, job);
    server.serve();

    server.eraseWith("ns/a", 2);
    server.serve();

    assertThat(done).isCompleted();
  }

  @Test
  void deletionWithoutAMatchFailsAtOnceWithTheFinalState() {
    CompletableFuture<Widget> done = whenSizeIs(9, server.create("ns/a", 1));
    server.put("ns/a", 2);
    server.delete("ns/a");

    assertGone(done, 2, true);
  }

  @ParameterizedTest
  @ValueSource(strings = {"cached", "never cached", "replaced"})
  void objectThatARelistFindsGoneHasNoKnownFinalState(String how) {
    CompletableFuture<Widget> done = whenSizeIs(2, server.create("ns/a", 1));
    if (!how.equals("never cached")) {
      server.serve();
    }
    server.write("ns/a", 2, "");
    server.erase("ns/a");
    if (how.equals("replaced")) {
      server.write("ns/a", 2, "");
    }
    server.compact();

    assertGone(done, 1, false);
  }

  @Test
  void objectThatWentBeforeTheWaitIsGoneButItsPredecessorsGoingMeansNothing() {
    Widget first = server.create("ns/a", 1);
    server.delete("ns/a");
    assertGone(whenSizeIs(2, first), 1, false);

    server.put("ns/a", 2);
    server.erase("ns/a");
    CompletableFuture<Widget> done = whenSizeIs(2, server.create("ns/a", 1));
    server.serve();
    assertThat(done).isNotDone();
  }

  @Test
  void waitBeginsBeforeTheSyncAndPassesOverAMisfit() {
    Widget job = server.create("late/a", 1);
    Informer<Widget> late = server.script.open(Script.WIDGETS.inNamespaces("late"));
    CompletionStage<Widget> done = late.whenMatches(job, state -> size(state) == 2, MINUTE);
    server.put("late/a", "[]");
    assertThat(done).isNotDone();

    server.put("late/a", 2);
    assertThat(done).isCompleted();
  }

  @Test
  void objectThatTheInformerCannotSeeIsRefused() {
    Informer<Widget> labelled = server.open(Script.WIDGETS.withLabelSelector("app=runner"));

    assertThat(
            List.of(
                whenSizeIs(1, Widget.of("ns", "unsaved", 1)),
                whenSizeIs(1, server.create("other/a", 1)),
                labelled.whenMatches(server.create("ns/a", 1), any -> true, MINUTE)))
        .map(WaitsTest::failureOf)
        .hasOnlyElementsOfType(IllegalArgumentException.class)
        .zipSatisfy(
            List.of(
                "as the server returned it", "namespace 'other'", "label selector 'app=runner'"),
            (refusal, words) -> assertThat(refusal).hasMessageContaining(words));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void timeoutSaysWhetherTheCacheWasStale(boolean stale) {
    List<CompletableFuture<?>> waits =
        List.of(whenSizeIs(2, server.create("ns/a", 1)), whenPresent(() -> jobs.get("ns", "none")));
    server.serve();
    if (stale) {
      server.broken.put("ns", call -> call.refuse(403));
    }
    server.reconnect();
    assertThat(waits).noneMatch(CompletableFuture::isDone);
    server.pass(Duration.ofSeconds(30));

    assertThat(waits)
        .map(WaitsTest::failureOf)
        .hasOnlyElementsOfType(TimeoutException.class)
        .allSatisfy(
            late ->
                assertThat(late).hasMessageContaining(stale ? "'ns' is stale" : "was following"));
  }

  @Test
  void supplierIsAskedAgainWhenAnythingThatItReadChanges() {
    Informer<Widget> late = server.script.open(Script.WIDGETS.inNamespaces("late"));
    DerivedView<String, Integer> sizes =
        jobs.derive("sizes", (job, out) -> out.accept(name(job), size(job)));
    AtomicInteger asked = new AtomicInteger();
    CompletableFuture<Integer> found =
        whenPresent(
            () -> {
              asked.incrementAndGet();
              return late.get("late", "pointer").map(pointer -> sizes.get("j" + size(pointer)));
            });
    server.put("late/pointer", 1);
    asked.set(0);

    server.put("ns/j2", 20);
    assertThat(asked).hasValue(0);
    server.put("ns/j1", 10);
    assertThat(found).isCompletedWithValue(10);
  }

  @Test
  void throwFailsTheStage() {
    Widget job = server.create("ns/a", 0);
    CompletionStage<Widget> tested = jobs.whenMatches(job, state -> 1 / size(state) > 0, MINUTE);

    assertThat(failureOf(whenPresent(() -> jobs.get("other", "a"))))
        .isInstanceOf(IllegalArgumentException.class);
    assertThat(failureOf(whenPresent(() -> null))).hasMessageContaining("Optional.empty()");
    assertThat(failureOf(tested)).isInstanceOf(ArithmeticException.class);
  }

  @Test
  void cancellingRemovesTheWaiterAndNoWaitSendsARequest() {
    Widget job = server.create("ns/a", 1);
    server.serve();
    int requests = server.script.calls.size();
    List<CompletableFuture<?>> waits =
        List.of(whenSizeIs(2, job), whenPresent(() -> jobs.get("ns", "b")));
    DependencyIndex dependents = ((CachedInformer<?>) jobs).cache().dependents();
    assertThat(dependents.isEmpty()).isFalse();

    waits.forEach(wait -> wait.cancel(false));
    server.put("ns/a", 3);

    assertThat(dependents.isEmpty()).isTrue();
    assertThat(tested).containsExactly(1);
    assertThat(server.script.calls).hasSize(requests);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void closingTheInformerOrShuttingDownFailsTheWaits(boolean informer) {
    Widget job = server.create("ns/a", 1);
    List<CompletionStage<?>> waits =
        List.of(
            jobs.whenMatches(job, any -> false, ChronoUnit.FOREVER.getDuration()),
            whenPresent(() -> jobs.get("ns", "b")));

    (informer ? (Runnable) jobs::close : (Runnable) server.script.engine.derivations()::shutDown)
        .run();
    server.serve();

    assertThat(waits)
        .map(WaitsTest::failureOf)
        .allSatisfy(
            why -> assertThat(why).hasMessageContaining(informer ? "is closed" : "shutting down"));
  }
}
