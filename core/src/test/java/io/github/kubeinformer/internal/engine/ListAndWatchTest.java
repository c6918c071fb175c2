package io.github.kubeinformer.internal.engine;

import static io.github.kubeinformer.testing.Wire.widget;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.client.CustomResource;
import io.fabric8.kubernetes.model.annotation.Group;
import io.fabric8.kubernetes.model.annotation.Kind;
import io.fabric8.kubernetes.model.annotation.Version;
import io.github.kubeinformer.HandlerOptions;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerNotSyncedException;
import io.github.kubeinformer.InformerSpec;
import io.github.kubeinformer.InformerState;
import io.github.kubeinformer.InformerView;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.testing.Call;
import io.github.kubeinformer.testing.Recorder;
import io.github.kubeinformer.testing.Widget;
import io.github.kubeinformer.testing.Wire;
import java.time.Duration;
import java.util.Map;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.TimeoutException;
import java.util.stream.Collectors;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

class ListAndWatchTest {

  @AutoClose private final Script script = new Script();
  private final Informer<Widget> informer = script.open(Script.WIDGETS);
  private final Recorder<Widget> handler = new Recorder<>();

  @BeforeEach
  void subscribe() {
    informer.subscribe(handler);
  }

  @Test
  void listIsConsistentAndPagedAndTheWatchStartsFromItsVersion() {
    Call first = script.expect("list");
    assertThat(first.parameter("resourceVersion")).isNull();
    first.open().send(Wire.list(10, "a&b=c", widget("a", 3))).end();
    assertThatThrownBy(informer::keys).isInstanceOf(InformerNotSyncedException.class);
    script.expect("list after a&b=c").list(10, widget("b", 4));

    assertThat(script.expect("watch from 10").open().parameter("allowWatchBookmarks"))
        .isEqualTo("true");
    assertThat(handler.seen()).containsExactlyInAnyOrder("ADDED a INITIAL", "ADDED b INITIAL");
    assertThat(informer.get("ns", "a").orElseThrow().getKind()).isEqualTo("Widget");
  }

  @ParameterizedTest
  @CsvSource({"403, SYNCING", "500, STALE"})
  void firstListIsHeldBackOnlyIfWatchingIsForbidden(int code, InformerState state) {
    script.expect("list").list(10, widget("a", 1));
    script.serve(Duration.ofSeconds(20), call -> refuseWatches(call, code));

    assertThat(informer.status().state()).isEqualTo(state);
    assertThat(informer.status().problem().orElseThrow().message())
        .contains("watch widgets", "(" + code + ")");
  }

  private static void refuseWatches(Call call, int code) {
    if (call.what().startsWith("watch")) {
      call.refuse(code);
    } else {
      call.list(10, widget("a", 1));
    }
  }

  @Test
  void serverIsHeldBackWhileTheEngineIsBusy() {
    Call list = script.expect("list").open();
    int window = list.chunksAskedFor;
    IntStream.range(0, window).forEach(chunk -> list.push(" "));
    assertThat(list.chunksAskedFor).isEqualTo(window).isBetween(1, 16);
    script.settle();
    assertThat(list.chunksAskedFor).isEqualTo(2 * window);
  }

  @Test
  void watchResumesFromTheLastEventOrBookmarkAndThatIsNotStale() {
    script.sync().event("ADDED", widget("a", 11)).end();
    script
        .expect("watch from 11")
        .open()
        .event("BOOKMARK", Wire.json("{'metadata':{'resourceVersion':'15'}}"))
        .cut();
    script.expect("probe").list(15);
    script.expect("watch from 15").open();

    assertThat(handler.seen()).containsExactly("ADDED a WATCH");
    assertThat(script.states).containsExactly(InformerState.SYNCED);
  }

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void expiredVersionRelistsAndDeliversOnlyDifferences(boolean asEvent) {
    script.sync(widget("same", 1), widget("changed", 2), widget("gone", 3)).end();
    Call watch = script.expect("watch from 10");
    if (asEvent) {
      watch.open().event("ERROR", Wire.json("{'kind':'Status','metadata':{},'code':410}"));
    } else {
      watch.refuse(410);
    }
    handler.events.clear();
    script.expect("list").open().send(Wire.list(20, "more", widget("changed", 12))).end();
    assertThat(informer.keys()).as("half a relist is not shown").hasSize(3);
    script.expect("list after more").list(20, widget("same", 1));
    script.expect("watch from 20").open();

    assertThat(handler.seen())
        .containsExactlyInAnyOrder("UPDATED changed RELIST", "DELETED gone RELIST");
  }

  @Test
  void relistOnRequestCompletesOnceAFreshListIsApplied() {
    Call watch = script.sync(widget("a", 1));
    CompletableFuture<Void> relisted = informer.relist().toCompletableFuture();
    script.expect("list").list(20);
    assertThat(watch.hungUp).isTrue();
    assertThat(relisted).isNotDone();
    script.expect("watch from 20").open();

    assertThat(relisted).isCompleted();
    assertThat(informer.keys()).isEmpty();
  }

  @Test
  void relistOnRequestIsNotAnsweredByAListThatBeganEarlier() {
    script.sync(widget("a", 1));
    CompletableFuture<Void> first = informer.relist().toCompletableFuture();
    Call underWay = script.expect("list");
    CompletableFuture<Void> second = informer.relist().toCompletableFuture();
    underWay.list(20, widget("a", 1));
    script.expect("watch from 20").open();
    assertThat(first).isCompleted();
    assertThat(second).isNotDone();

    script.expect("list").list(30);
    script.expect("watch from 30").open();
    assertThat(second).isCompleted();
  }

  @Test
  void nextPageIsAskedForAsSoonAsItsTokenHasComeButNoFurther() {
    String[] page = Wire.list(10, "second", widget("a", 1)).split("(?=\"items)");
    Call first = script.expect("list").open().send(page[0]);
    assertThat(script.unanswered).extracting(Call::what).containsExactly("list after second");

    script.expect("list after second").open().send(Wire.list(10, "third", widget("b", 2))).end();
    assertThat(script.unanswered).isEmpty();
    first.send(page[1]).end();
    script.expect("list after third").list(10, widget("c", 3));
    script.expect("watch from 10").open();

    assertThat(informer.keys())
        .extracting(ResourceKey::name)
        .containsExactlyInAnyOrder("a", "b", "c");
  }

  @Test
  void aClustersListsAskForTwoFurtherPagesAtATime() {
    script.open(Script.WIDGETS.inNamespaces("second", "third", "fourth"));
    for (int i = 0; i < 4; i++) {
      script.expect("list").open().send(Wire.list(10, "more")).end();
    }
    script.settle();
    assertThat(script.unanswered).hasSize(2);

    script.expect("list after more").list(10);
    script.settle();
    assertThat(script.unanswered)
        .extracting(Call::what)
        .containsExactlyInAnyOrder("list after more", "list after more", "watch from 10");
  }

  @Test
  void pageThatWasAskedForAheadGoesWithTheOneBefore() {
    Call first = script.expect("list").open().send(Wire.list(10, "second", widget("a", 1)));
    assertThat(script.unanswered).hasSize(1);
    Call second = script.expect("list after second").open();
    first.cut();
    assertThat(second.hungUp).isTrue();

    Call again = script.expect("list");
    second.send(Wire.list(10, "", widget("late", 2))).end();
    again.list(11, widget("b", 3));
    script.expect("watch from 11").open();
    assertThat(handler.seen()).containsExactly("ADDED b INITIAL");
  }

  @Test
  void pageThatIsRefusedAheadOfItsTurnIsAskedForAgain() {
    Call first = script.expect("list").open().send(Wire.list(10, "second", widget("a", 1)));
    assertThat(script.unanswered).hasSize(1);
    script.expect("list after second").refuse(429);
    first.end();
    script.expect("list after second").list(10, widget("b", 2));
    script.expect("watch from 10").open();

    assertThat(handler.seen()).containsExactlyInAnyOrder("ADDED a INITIAL", "ADDED b INITIAL");
  }

  @Test
  void pageThatLeadsToItselfIsAProblemAndTheListStartsAgain() {
    script.expect("list").open().send(Wire.list(10, "same", widget("a", 1))).end();
    script.expect("list after same").open().send(Wire.list(10, "same", widget("a", 1))).end();

    assertThat(informer.status().problem().orElseThrow().message()).contains("the same page twice");
    script.sync(widget("b", 2));
    assertThat(handler.seen()).containsExactly("ADDED b INITIAL");
  }

  @Test
  void emptyPageWithAContinueTokenIsNotTheEnd() {
    script.expect("list").open().send(Wire.list(10, "more")).end();
    script.expect("list after more").list(10, widget("a", 1));
    script.expect("watch from 10").open();

    assertThat(handler.seen()).containsExactly("ADDED a INITIAL");
  }

  @Test
  void relistPeriodAsksAgainAndResyncSendsNoRequest() {
    informer.subscribe(HandlerOptions.defaults().withResync(Duration.ofSeconds(1)), event -> {});
    assertThat(script.serve(Duration.ofHours(1), script.quiet(10)))
        .filteredOn(call -> call.what().equals("list"))
        .hasSize(1);
    script.open(Script.WIDGETS.withRelist(Duration.ofMinutes(10)));
    assertThat(script.serve(Duration.ofMinutes(59), script.quiet(10)))
        .filteredOn(call -> call.what().equals("list"))
        .hasSize(5);
  }

  @Test
  void selectorsFollowChangesOfLabelsAfterTheirFirstUse() {
    Call watch = script.sync(labelled("a", 1, "cart", "web"), labelled("b", 2, "cart", "db"));
    assertThat(informer.list("app=cart")).hasSize(2);

    watch
        .event("MODIFIED", labelled("a", 11, "shop", "web"))
        .event("ADDED", labelled("c", 12, "cart", "web"))
        .event("ADDED", labelled("d", 13, "cart", "db"))
        .event("DELETED", labelled("d", 14, "other", "db"));

    Map.of(
            "app=cart",
            "bc",
            "app=shop",
            "a",
            "app=cart,tier=web",
            "c",
            "app=cart,tier!=web",
            "b",
            "app in (cart,shop)",
            "abc",
            "app=other",
            "")
        .forEach(
            (selector, names) ->
                assertThat(
                        informer.list(selector).stream()
                            .map(found -> found.getMetadata().getName())
                            .sorted()
                            .collect(Collectors.joining()))
                    .as(selector)
                    .isEqualTo(names));
  }

  private static String labelled(String name, int version, String app, String tier) {
    return widget(name, version)
        .replace("\"uid\"", Wire.json("'labels':{'app':'%s','tier':'%s'},'uid'", app, tier));
  }

  @Test
  void selectorsStayTextInTheUrl() {
    script.expect("list");
    script.open(
        Script.WIDGETS
            .withLabelSelector("a.b/c in (y, x)")
            .withFieldSelector("metadata.name=a&limit#? +é"));
    Call list = script.expect("list");
    assertThat(list.path()).isEqualTo("/apis/acme.test/v1/namespaces/ns/widgets");
    assertThat(list.parameter("labelSelector")).isEqualTo("a.b/c in (x,y)");
    assertThat(list.parameter("fieldSelector")).isEqualTo("metadata.name=a&limit#? +é");
  }

  @Test
  void whenSeenWaitsForAnEventBookmarkOrListAtOrPastTheVersion() {
    Call watch = script.sync();
    InformerView<Integer> sizes = informer.view(widget -> widget.getSpec().size());
    CompletableFuture<Integer> byEvent = seen("ns", "11").thenApply(none -> sizes.get("ns", "a"));
    CompletableFuture<Void> byBookmark = seen("ns", "99");
    CompletableFuture<Void> byList = seen("ns", "101");
    CompletableFuture<Void> never = seen("ns", "1000");
    assertThat(seen("ns", "9")).isCompleted();
    assertThat(byEvent).isNotDone();

    watch.event("ADDED", widget("a", 11));
    assertThat(byEvent).isCompletedWithValue(11);
    assertThat(byBookmark).isNotDone();
    watch.event("BOOKMARK", Wire.json("{'metadata':{'resourceVersion':'100'}}"));
    assertThat(byBookmark).as("100 is past 99 as a number, though not as text").isCompleted();
    assertThat(byList).isNotDone();
    informer.relist();
    script.serve(Duration.ofMinutes(2), script.quiet(200));
    assertThat(byList).isCompleted();
    assertThatThrownBy(() -> never.getNow(null)).hasCauseInstanceOf(TimeoutException.class);
  }

  @Test
  void whenGoneWaitsForAnObjectThatIsTooNewToBeCached() {
    Call watch = script.sync();
    Widget deleted = Wire.MAPPER.readValue(widget("a", 11), Widget.class);

    CompletableFuture<Void> gone =
        informer.whenGone(deleted, Duration.ofMinutes(1)).toCompletableFuture();
    watch.event("ADDED", widget("a", 11));
    assertThat(gone).isNotDone();

    watch.event("DELETED", widget("a", 12));
    assertThat(gone).isCompleted();
  }

  @Test
  void whenSeenWaitsAgainForVersionsThatARestoredServerHasLost() {
    script.sync().event("ADDED", widget("a", 50));
    informer.relist();
    script.expect("list").list(20);
    Call watch = script.expect("watch from 20").open();
    CompletableFuture<Void> written = seen("ns", "21");
    assertThat(written).isNotDone();

    watch.event("ADDED", widget("a", 21));
    assertThat(written).isCompleted();
  }

  @ParameterizedTest
  @CsvSource({
    "ns,,resourceVersion",
    "ns,abc,resourceVersion",
    "other,5,does not watch namespace 'other'"
  })
  void whenSeenFailsAtOnceForWhatItCanNeverSee(String namespace, String version, String message) {
    assertThatThrownBy(() -> seen(namespace, version).getNow(null))
        .cause()
        .isInstanceOf(IllegalArgumentException.class)
        .hasMessageContaining(message);
  }

  private CompletableFuture<Void> seen(String namespace, String version) {
    Widget written = Widget.of(namespace, "a", 1);
    written.getMetadata().setResourceVersion(version);
    return informer.whenSeen(written, Duration.ofMinutes(1)).toCompletableFuture();
  }

  @Group("acme.test")
  @Version("v1")
  @Kind("Widget")
  static class Forgetful extends CustomResource<Widget.Spec, Widget.State> {}

  @ParameterizedTest
  @ValueSource(booleans = {true, false})
  void classThatForgotNamespacedNeverHoldsOtherNamespacesObjects(boolean inTheList) {
    script.expect("list");
    Informer<Forgetful> informer = script.open(InformerSpec.of(Forgetful.class));
    if (inTheList) {
      script.expect("list").list(10, Wire.widget("a", 1));
    } else {
      script.sync().event("ADDED", Wire.widget("a", 11));
    }

    assertThat(informer.status().objectCount()).isZero();
    assertThat(informer.status().state())
        .isEqualTo(inTheList ? InformerState.SYNCING : InformerState.STALE);
    assertThat(informer.status().problem().orElseThrow().cure()).contains("Namespaced");
  }
}
