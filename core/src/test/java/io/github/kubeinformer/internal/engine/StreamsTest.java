package io.github.kubeinformer.internal.engine;

import static io.github.kubeinformer.internal.engine.Widgets.name;
import static io.github.kubeinformer.internal.engine.Widgets.size;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.kubeinformer.CloseableInformer;
import io.github.kubeinformer.DerivedView;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerView;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.ViewChange;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.testing.Call;
import io.github.kubeinformer.testing.Widget;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Flow;
import java.util.stream.IntStream;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.params.ParameterizedClass;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.ValueSource;

/** The streams of plain and of derived views, which behave alike. */
@ParameterizedClass
@ValueSource(booleans = {true, false})
class StreamsTest {
  @AutoClose private final Widgets server = new Widgets();
  private final CloseableInformer<Widget> widgets = server.open("ns");
  private final Flow.Publisher<ViewChange<ResourceKey, Integer>> changes;
  private final Runnable closeView;

  StreamsTest(boolean derived) {
    if (derived) {
      DerivedView<ResourceKey, Integer> view =
          widgets.derive(
              "sizes", (widget, out) -> out.accept(ResourceKey.of(widget), size(widget)));
      changes = view.changes();
      closeView = view::close;
    } else {
      InformerView<Integer> view = widgets.view(Widgets::size);
      changes = view.changes();
      closeView = view::close;
    }
  }

  private Receiver<ResourceKey, Integer> subscribe(long demand) {
    Receiver<ResourceKey, Integer> receiver = Receiver.of(changes, demand);
    server.serve();
    return receiver;
  }

  private void resume(Receiver<?, ?> receiver) {
    receiver.subscription.request(Long.MAX_VALUE);
    server.serve();
  }

  @Test
  void subscriberGetsTheEntriesThenSyncedThenRealChanges() {
    server.put("ns/a", 1);
    Receiver<?, ?> receiver = subscribe(Long.MAX_VALUE);

    server.put("ns/b", 2);
    server.put("ns/b", 2, "only=labels");
    server.put("ns/a", 3);
    server.delete("ns/b");

    assertThat(receiver.items)
        .containsExactly("ns/a=1", "SYNCED", "ns/b=2", "ns/a=3", "REMOVED ns/b");
  }

  @Test
  void changesMergeWithoutDemandAndAKeyThatWasNeverSentIsForgotten() {
    server.put("ns/a", 1);
    Receiver<?, ?> stalled = subscribe(2);
    Receiver<?, ?> quick = subscribe(Long.MAX_VALUE);

    IntStream.range(2, 9).forEach(size -> server.put("ns/b", size));
    server.put("ns/brief", 1);
    // The removal is kept for this one, which has been sent the key.
    subscribe(4);
    server.delete("ns/brief");
    server.delete("ns/a");
    resume(stalled);

    assertThat(stalled.items).containsExactly("ns/a=1", "SYNCED", "ns/b=8", "REMOVED ns/a");
    assertThat(quick.items).hasSize(12);
  }

  @Test
  void entryThatChangesBeforeItIsSentStillComesBeforeSyncedAndOnlyOnce() {
    Receiver<?, ?> first = subscribe(1);
    List.of("a", "b", "c").forEach(name -> server.put("ns/" + name, 1));
    Receiver<?, ?> stalled = subscribe(1);

    server.put("ns/b", 2);
    server.delete("ns/c");
    server.put("ns/d", 1);
    resume(stalled);

    assertThat(stalled.items).containsExactly("ns/a=1", "ns/b=2", "SYNCED", "ns/d=1");
    assertThat(first.items).containsExactly("SYNCED");
  }

  @Test
  void newSubscriberInheritsNothingFromOneThatHasCancelled() {
    server.put("ns/a", 1);
    server.put("ns/b", 1);
    subscribe(0);
    Receiver<?, ?> cancelled = subscribe(3);
    server.delete("ns/b");
    cancelled.subscription.cancel();

    assertThat(subscribe(Long.MAX_VALUE).items).containsExactly("ns/a=1", "SYNCED");
  }

  @ParameterizedTest
  @ValueSource(strings = {"view", "informer", "application"})
  void closingCompletesStreamsWithOrWithoutDemandAndRemovesNothing(String what) {
    server.put("ns/a", 1);
    Receiver<?, ?> stalled = subscribe(0);
    Receiver<?, ?> quick = subscribe(Long.MAX_VALUE);

    Map.<String, Runnable>of(
            "view",
            closeView,
            "informer",
            widgets::close,
            "application",
            server.script.engine.derivations()::shutDown)
        .get(what)
        .run();
    server.serve();

    assertThat(stalled.items).containsExactly("COMPLETE");
    assertThat(quick.items).containsExactly("ns/a=1", "SYNCED", "COMPLETE");
    assertThat(subscribe(1).items).containsExactly("COMPLETE");
  }

  @Test
  void subscribersAreNoHandlersAndLeaveNothingBehind() {
    int handlers = widgets.status().handlers().size();
    Receiver<?, ?> receiver = subscribe(1);
    assertThat(widgets.status().handlers()).hasSize(handlers);

    receiver.subscription.cancel();
    server.serve();

    assertThat(((CachedInformer<?>) widgets).cache().dependents().isEmpty()).isTrue();
  }

  @Test
  void changedCountIsAPutAndNothingComesBeforeTheSync() {
    List<Call> held = new ArrayList<>();
    server.broken.put("late", held::add);
    server.put("late/a", 1);
    Informer<Widget> late = server.open("late");
    DerivedView<String, String> phases =
        late.derive("phases", (widget, out) -> out.accept("all", ""));
    Receiver<?, ?> counts = Receiver.of(phases.changes(), Long.MAX_VALUE);
    Receiver<?, ?> sizes = Receiver.of(late.view(Widgets::size).changes(), Long.MAX_VALUE);
    server.serve();
    assertThat(List.of(counts.items, sizes.items)).allMatch(List::isEmpty);

    server.broken.clear();
    server.script.unanswered.addAll(held);
    server.serve();
    assertThat(sizes.items).containsExactly("late/a=1", "SYNCED");
    server.put("late/b", 1);
    server.put("late/b", 2);

    assertThat(counts.items).containsExactly("all=", "SYNCED", "all=");
  }
}
