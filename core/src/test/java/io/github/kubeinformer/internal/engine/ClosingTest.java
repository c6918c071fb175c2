package io.github.kubeinformer.internal.engine;

import static io.github.kubeinformer.testing.Waits.eventually;
import static io.github.kubeinformer.testing.Wire.widget;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatIllegalStateException;

import io.github.kubeinformer.CloseableInformer;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerFleet;
import io.github.kubeinformer.ReconcilerOptions;
import io.github.kubeinformer.internal.store.Store;
import io.github.kubeinformer.internal.watch.Clusters;
import io.github.kubeinformer.testing.Widget;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.time.Duration;
import java.util.List;
import org.assertj.core.api.ThrowableAssert.ThrowingCallable;
import org.junit.jupiter.api.AutoClose;
import org.junit.jupiter.api.Test;

/** What is left of an informer that the user still holds after it has been closed. */
class ClosingTest {
  @AutoClose private final Script script = new Script();

  @Test
  void closedInformerLetsGoOfItsObjects() {
    CloseableInformer<Widget> informer = script.open(Script.WIDGETS);
    script.sync(widget("a", 1));
    Reference<Store> store =
        new WeakReference<>(script.engine.caches().get(0).lifecycle().watches().get(0).store());

    informer.close();
    script.pass(Duration.ofMinutes(1));
    // A recorded request refers to the store that its reply goes into.
    script.calls.clear();

    eventually(
        () -> {
          System.gc();
          assertThat(store.get()).isNull();
        });
    Reference.reachabilityFence(informer);
  }

  @Test
  void informerOfARemovedClusterStaysClosedWhenAnotherClusterTakesItsName() {
    Clusters clusters = script.engine.clusters();
    Runnable remove = clusters.add("east", clusters.client("local"), () -> {});
    InformerFleet<Widget> fleet = script.engine.openFleet(Script.WIDGETS);
    Informer<Widget> removed = fleet.in("east");

    remove.run();
    clusters.add("east", clusters.client("local"), () -> {});

    ReconcilerOptions options = ReconcilerOptions.defaults().onEveryReplica();
    List<ThrowingCallable> subscriptions =
        List.of(
            () -> removed.subscribe(event -> {}),
            () -> removed.subscribeAll(all -> {}),
            () -> removed.reconcile(options, (widget, run) -> {}),
            () -> removed.reconcile(options, (widget, run) -> {}, "a.io/b", (widget, run) -> {}));
    assertThat(subscriptions)
        .allSatisfy(
            subscribe ->
                assertThatIllegalStateException()
                    .isThrownBy(subscribe)
                    .withMessageContaining("is closed"));
  }
}
