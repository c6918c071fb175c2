package io.github.kubeinformer.internal.engine;

import static io.github.kubeinformer.testing.Waits.eventually;
import static io.github.kubeinformer.testing.Wire.widget;
import static org.assertj.core.api.Assertions.assertThat;

import io.github.kubeinformer.CloseableInformer;
import io.github.kubeinformer.internal.store.Store;
import io.github.kubeinformer.testing.Widget;
import java.lang.ref.Reference;
import java.lang.ref.WeakReference;
import java.time.Duration;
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
}
