package io.github.kubeinformer.internal.engine;

import static io.github.kubeinformer.internal.engine.Widgets.name;
import static io.github.kubeinformer.internal.engine.Widgets.size;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;
import static org.assertj.core.api.Assertions.entry;

import io.github.kubeinformer.CloseableInformer;
import io.github.kubeinformer.DerivedView;
import io.github.kubeinformer.HandlerStatus;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerNotSyncedException;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.informer.tracking.Lens;
import io.github.kubeinformer.internal.informer.tracking.Read;
import io.github.kubeinformer.internal.informer.tracking.ReadSource;
import io.github.kubeinformer.internal.informer.tracking.Selection;
import io.github.kubeinformer.internal.support.Deadline;
import io.github.kubeinformer.testing.Call;
import io.github.kubeinformer.testing.Widget;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutorService;
import java.util.concurrent.Executors;
import java.util.concurrent.atomic.AtomicReference;
import java.util.function.BiConsumer;
import java.util.stream.IntStream;
import java.util.stream.Stream;
import org.assertj.core.api.Assertions;
import org.assertj.core.api.ThrowableAssert;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** Each promise of a derived view, on one thread and virtual time. */
class DerivedViewsTest {
  private static final Duration MINUTE = Duration.ofMinutes(1);

  @AutoClose private final Widgets server = new Widgets();
  private final CloseableInformer<Widget> routes = server.open("routes");
  private final CloseableInformer<Widget> backends = server.open("backends");
  private final List<String> calls = new ArrayList<>();

  @AutoClose("shutdown")
  private final ExecutorService pool = Executors.newSingleThreadExecutor();

  private <K, V> DerivedView<K, V> derive(
      Informer<Widget> informer, BiConsumer<Widget, DerivedView.Sink<K, V>> function) {
    DerivedView<K, V> view =
        informer.derive(
            "view",
            (widget, out) -> {
              calls.add(name(widget));
              function.accept(widget, out);
            });
    server.serve();
    return view;
  }

  /** Each route has the size of the backend that its own size names. */
  private DerivedView<String, Integer> join(Informer<Widget> with, String namespace) {
    return derive(
        routes,
        (route, out) ->
            with.get(namespace, "b" + size(route))
                .ifPresent(backend -> out.accept(name(route), 100 / size(backend))));
  }

  private DerivedView<Integer, String> namesBySize() {
    return derive(backends, (backend, out) -> out.accept(size(backend) % 10, name(backend)));
  }

  private HandlerStatus status() {
    return routes.status().handlers().get(0);
  }

  private List<String> callsAfter(Runnable change) {
    calls.clear();
    change.run();
    return List.copyOf(calls);
  }

  @Test
  void functionRunsAgainForItsObjectAndWhatItReadAndForNothingElse() {
    server.put("routes/a", 1);
    server.put("routes/b", 2);
    DerivedView<String, Integer> view = join(backends, "backends");

    assertThat(callsAfter(() -> server.put("backends/b1", 10))).containsExactly("a");
    assertThat(callsAfter(() -> server.put("backends/b3", 20))).isEmpty();
    assertThat(view).containsOnly(entry("a", 10));
    assertThat(callsAfter(() -> server.put("routes/a", 3))).containsExactly("a");
    assertThat(callsAfter(() -> server.put("backends/b1", 50))).isEmpty();
    assertThat(callsAfter(() -> server.pass(Duration.ofHours(1)))).isEmpty();
    assertThat(view).containsOnly(entry("a", 5));
    server.delete("backends/b3");
    assertThat(view).isEmpty();
  }

  @Test
  void changesMergeWhileACallWaitsAndANewObjectGoesFirst() {
    IntStream.range(0, 100).forEach(i -> server.put("routes/r" + i, 1));
    DerivedView<String, Integer> view = join(backends, "backends");
    IntStream.rangeClosed(1, 50).forEach(size -> server.write("backends/b1", size, ""));
    server.write("routes/new", 1, "");

    assertThat(callsAfter(server::serve)).hasSizeLessThanOrEqualTo(102).startsWith("new");
    assertThat(view.values()).hasSize(101).containsOnly(2);
  }

  @Test
  void oldestObjectWinsAKeyAndTheNextTakesItsPlaceWithNoGap() {
    List.of("z", "m", "a").forEach(name -> server.put("backends/" + name, 1));
    DerivedView<Integer, String> view = namesBySize();
    Receiver<Integer, String> receiver = Receiver.of(view.changes(), Long.MAX_VALUE);
    server.serve();
    assertThat(view.getAll(1)).containsExactly("z", "m", "a");

    server.put("backends/z", 2);
    assertThat(view).containsOnly(entry(1, "m"), entry(2, "z"));
    server.delete("backends/m");
    assertThat(view.get(1)).isEqualTo("a");
    server.put("backends/z", 1);

    assertThat(view.getAll(1)).containsExactly("z", "a");
    assertThat(List.of(1, 2)).map(view::count).containsExactly(2, 0);
    assertThat(receiver.items).doesNotContain("REMOVED 1");
  }

  @Test
  void firstKeyWinsAmongObjectsOfOneAge() {
    server.isTimeFrozen = true;
    List.of("m", "z", "a").forEach(name -> server.put("backends/" + name, 1));
    DerivedView<Integer, String> view = namesBySize();
    server.put("backends/b", 1);

    assertThat(view.getAll(1)).containsExactly("a", "b", "m", "z");
  }

  @Test
  void lastValueThatAnObjectGivesForAKeyCounts() {
    server.put("routes/a", 1);
    DerivedView<String, Integer> view =
        derive(
            routes,
            (route, out) -> List.of(1, 2).forEach(value -> out.accept(out.cluster(), value)));

    assertThat(view.getAll("local")).containsExactly(2);
  }

  @Test
  void dependentRunsAgainOnlyIfTheAnswerToItsOwnQuestionDiffers() {
    server.put("backends/old", 1);
    DerivedView<Integer, Integer> first =
        derive(backends, (backend, out) -> out.accept(size(backend) % 10, size(backend)));
    Map<String, Runnable> reads =
        Map.of(
            "get", () -> first.get(1),
            "has", () -> first.containsKey(1),
            "all", () -> first.getAll(1),
            "count", () -> first.count(1),
            "size", first::size,
            "values", first::values);
    reads.keySet().forEach(name -> server.put("routes/" + name, 0));
    derive(routes, (route, out) -> reads.get(name(route)).run());

    assertThat(callsAfter(() -> server.put("backends/old", 1, "a=b"))).containsOnly("old");
    assertThat(callsAfter(() -> server.put("backends/new", 11)))
        .containsOnly("new", "all", "count");
    assertThat(callsAfter(() -> server.put("backends/new", 21))).containsOnly("new", "all");
    assertThat(callsAfter(() -> server.put("backends/old", 21)))
        .containsOnly("old", "all", "get", "values");
    assertThat(callsAfter(() -> server.delete("backends/old"))).containsOnly("all", "count");
    assertThat(callsAfter(() -> server.put("backends/far", 2)))
        .containsOnly("far", "size", "values");
    assertThat(callsAfter(() -> server.delete("backends/new")))
        .containsOnlyElementsOf(reads.keySet())
        .hasSize(6);
  }

  @Test
  void functionThatThrowsKeepsItsEntriesAndDependenciesAndIsRetried() {
    server.put("routes/a", 1);
    server.put("backends/b1", 10);
    DerivedView<String, Integer> view = join(backends, "backends");

    server.put("backends/b1", 0);
    assertThat(callsAfter(() -> server.pass(MINUTE))).hasSizeBetween(5, 15);
    assertThat(view).containsOnly(entry("a", 10));
    assertThat(status().failing()).isOne();

    server.put("backends/b1", 20);
    assertThat(view).containsOnly(entry("a", 5));
    assertThat(status().failing()).isZero();
  }

  @Test
  void misfitKeepsItsEntriesAndShowsAsFailingUntilItGoes() {
    server.put("routes/a", 1);
    server.put("routes/never", "[]");
    DerivedView<String, Integer> view =
        derive(routes, (route, out) -> out.accept(name(route), size(route)));

    server.put("routes/a", "[]");
    assertThat(view).containsOnly(entry("a", 1));
    assertThat(status().failing()).isEqualTo(2);

    server.delete("routes/a");
    assertThat(view).isEmpty();
    assertThat(status().failing()).isOne();
  }

  @Test
  void entriesBelongToAUidSoAFailingSuccessorInheritsNone() {
    server.put("routes/a", 1);
    DerivedView<String, Integer> view =
        derive(routes, (route, out) -> out.accept("key", 1 / size(route)));

    server.erase("routes/a");
    server.write("routes/a", 0, "");
    server.compact();

    assertThat(view).isEmpty();
    assertThat(status().failing()).isOne();
  }

  @Test
  void entriesGoWhileACallIsRunningAndThatCallCannotBringThemBack() {
    server.put("routes/a", 1);
    List<Integer> meanwhile = new ArrayList<>();
    AtomicReference<DerivedView<String, Integer>> view = new AtomicReference<>();
    view.set(
        derive(
            routes,
            (route, out) -> {
              out.accept("key", size(route));
              if (size(route) == 2) {
                server.delete("routes/a");
                meanwhile.add(CompletableFuture.supplyAsync(view.get()::size).join());
              }
            }));

    server.put("routes/a", 2);

    assertThat(meanwhile).containsExactly(0);
    assertThat(view.get()).isEmpty();
  }

  @Test
  void callThatReadsAnUnsyncedInformerIsNeitherTriedNorFailing() {
    IntStream.range(0, 20).forEach(i -> server.put("routes/r" + i, 1));
    server.put("late/b1", 10);
    List<Call> held = new ArrayList<>();
    server.broken.put("late", held::add);
    DerivedView<String, Integer> view = join(server.open("late"), "late");
    DerivedView<String, Integer> chained =
        derive(routes, (route, out) -> out.accept("size", view.size()));
    server.pass(Duration.ofSeconds(3));

    assertThat(view.whenSynced()).isNotDone();
    assertThat(routes.status().handlers()).map(HandlerStatus::failing).containsExactly(0, 0);
    assertThat(calls).hasSize(2);
    assertThat(((CachedInformer<?>) routes).slice().handlers().get(0).waits())
        .singleElement()
        .asString()
        .contains("Informer 'late' has not synced");
    assertThatThrownBy(() -> view.get("r1")).isInstanceOf(InformerNotSyncedException.class);
    assertThat(view.hashCode()).isEqualTo(System.identityHashCode(view));
    assertThat(view.equals(Map.of())).isFalse();
    assertThat(view.toString()).isEqualTo("View 'view'");

    server.broken.clear();
    server.script.unanswered.addAll(held);
    server.serve();
    assertThat(view.whenSynced()).isCompleted();
    assertThat(chained).containsOnly(entry("size", 20));
  }

  @Test
  void informerThatFailsToSyncMakesTheCallsFailAndTheViewSync() {
    server.put("routes/a", 1);
    server.put("late/b1", 10);
    List<Call> held = new ArrayList<>();
    server.broken.put("late", held::add);
    DerivedView<String, Integer> view = join(server.open("late"), "late");

    server.broken.put("late", call -> call.refuse(403));
    held.get(0).refuse(403);
    server.serve();
    assertThat(view).isEmpty();
    assertThat(status().failing()).isOne();

    server.broken.clear();
    server.pass(MINUTE);
    assertThat(view).containsOnly(entry("a", 10));
  }

  @Test
  void firstPassGoesOnWhenTheObjectThatWaitsIsDeleted() {
    server.broken.put("late", call -> {});
    Informer<Widget> late = server.open("late");
    server.put("routes/a", 1);
    DerivedView<String, Integer> view = join(late, "late");

    server.delete("routes/a");

    assertThat(view).isEmpty();
  }

  @Test
  void viewsStopAndStartWithTheCachesAndNotWithTheHandlers() {
    server.script.engine.stopHandlers(Deadline.now(server.script.timer));
    server.put("routes/a", 0);
    derive(routes, (route, out) -> out.accept("key", 1 / size(route)));
    assertThat(calls).isNotEmpty();

    server.script.engine.stopCaches();
    assertThat(callsAfter(() -> server.pass(MINUTE))).isEmpty();
    server.script.engine.startCaches();
    assertThat(callsAfter(server::serve)).isNotEmpty();
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void closingTheViewOrItsInformerEndsReadsCallsAndDependencies(boolean informer) {
    server.put("routes/a", 1);
    DerivedView<String, Integer> view = join(backends, "backends");

    (informer ? (Runnable) routes::close : (Runnable) view::close).run();
    view.close();

    assertThat(callsAfter(() -> server.put("backends/b1", 1))).isEmpty();
    assertThatThrownBy(() -> view.get("a")).hasMessage("View 'view' is closed.");
    assertThat(((CachedInformer<?>) backends).cache().dependents().isEmpty()).isTrue();
    assertThat(routes.status().handlers()).isEmpty();
  }

  @Test
  void badUseGetsAClearError() {
    Widget object = server.create("routes/a", 1);
    server.serve();
    AtomicReference<DerivedView<String, String>> later = new AtomicReference<>();
    AtomicReference<DerivedView.Sink<String, String>> kept = new AtomicReference<>();
    List<String> errors = new ArrayList<>();
    routes.<String, String>derive(
        "first",
        (route, out) -> {
          kept.set(out);
          Stream.<ThrowableAssert.ThrowingCallable>of(
                  () -> out.accept(null, ""),
                  () -> out.accept("", null),
                  () -> later.get().get(""),
                  () -> routes.whenMatches(object, any -> true, MINUTE),
                  () -> server.script.engine.derivations().whenPresent(Optional::empty, MINUTE),
                  () -> routes.whenSeen(object, MINUTE),
                  backends::whenSynced)
              .forEach(use -> errors.add(String.valueOf(Assertions.catchThrowable(use))));
        });
    later.set(routes.derive("second", (route, out) -> {}));
    server.serve();

    assertThat(errors)
        .zipSatisfy(
            List.of(
                "key cannot be null",
                "value cannot be null",
                "view 'first' may not read view 'second'",
                "may not call whenMatches",
                "may not call whenPresent",
                "may not call whenSeen",
                "may not call whenSynced"),
            (error, words) -> assertThat(error).contains(words));
    assertThatThrownBy(() -> kept.get().accept("", ""))
        .hasMessageContaining("has returned for 'routes/a'");
    assertThatThrownBy(() -> routes.derive(" ", (route, out) -> {}))
        .hasMessageContaining("needs a name");
  }

  @Test
  void readOnAnotherThreadIsTrackedAndNeverRefused() {
    server.put("routes/a", 1);
    AtomicReference<DerivedView<Integer, String>> later = new AtomicReference<>();
    DerivedView<String, Integer> view =
        routes.derive(
            "first",
            (route, out) ->
                out.accept(
                    "count", CompletableFuture.supplyAsync(() -> later.get().count(1)).join()));
    later.set(namesBySize());
    server.pass(MINUTE);

    server.put("backends/b", 1);

    assertThat(view).containsOnly(entry("count", 1));
  }

  @Test
  void readOnAPoolThatWasAlreadyRunningIsTracked() {
    server.put("routes/a", 1);
    CompletableFuture.runAsync(() -> {}, pool).join();
    DerivedView<String, Integer> view =
        derive(
            routes,
            (route, out) ->
                out.accept(
                    "count", CompletableFuture.supplyAsync(backends::list, pool).join().size()));

    server.put("backends/b", 1);

    assertThat(view).containsOnly(entry("count", 1));
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void sickInformerThatAPoolHasReadStaysAGapOnlyIfEachCallReadsIt(boolean eachCall) {
    server.put("routes/a", 1);
    CompletableFuture.runAsync(() -> {}, pool).join();
    ReadSource view =
        (ReadSource)
            derive(
                routes,
                (route, out) -> {
                  if (eachCall || calls.size() == 1) {
                    CompletableFuture.runAsync(backends::list, pool).join();
                  }
                });
    Read all = new Read(Selection.ALL, Lens.OBJECTS);
    server.broken.put("backends", call -> call.refuse(403));
    server.reconnect();
    assertThat(calls).as("while nobody asks").hasSize(1);

    assertThat(view.gapIn(all)).isPresent();
    server.pass(MINUTE);

    assertThat(view.gapIn(all).isPresent()).isEqualTo(eachCall);
    assertThat(calls).hasSize(2);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void poolThatReadsAViewOrItsDependentDoesNotMakeItDependOnItself(boolean dependent) {
    server.put("routes/a", 0);
    CompletableFuture.runAsync(() -> {}, pool).join();
    AtomicReference<DerivedView<String, Object>> read = new AtomicReference<>();
    DerivedView<String, Object> view =
        derive(
            routes,
            (route, out) -> {
              if (size(route) > 0 && calls.size() < 10) {
                CompletableFuture.runAsync(read.get()::values, pool).join();
              }
              out.accept("key", new Object());
            });
    read.set(
        dependent ? routes.derive("copy", (route, out) -> out.accept("", view.get("key"))) : view);
    server.serve();

    assertThat(callsAfter(() -> server.put("routes/a", 1))).containsExactly("a");
  }

  @Test
  void readOnAThreadOfNoPoolIsNotTracked() {
    server.put("routes/a", 1);
    CompletableFuture<Void> called = new CompletableFuture<>();
    CompletableFuture<Integer> read = new CompletableFuture<>();
    new Thread(
            () -> {
              called.join();
              read.complete(backends.list().size());
            })
        .start();
    derive(
        routes,
        (route, out) -> {
          called.complete(null);
          read.join();
        });

    assertThat(read).isCompletedWithValue(0);
    assertThat(callsAfter(() -> server.put("backends/b", 1))).isEmpty();
  }

  @Test
  void lookupAllocatesNothing() {
    server.put("routes/a", 1);
    DerivedView<String, Widget> view = derive(routes, (route, out) -> out.accept("a", route));

    long bytes =
        Allocation.of(
            () -> {
              for (int i = 0; i < 1000; i++) {
                view.get("a");
                view.get("none");
              }
            });

    assertThat(bytes).isLessThan(1000);
    assertThat(view.get("a")).isSameAs(view.get("a"));
  }
}
