package io.github.kubeinformer.internal.support;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.kubeinformer.testing.Waits;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CopyOnWriteArrayList;
import org.junit.jupiter.api.Test;

class ControlLockTest {

  @Test
  void deferredWorkRunsAfterTheOutermostReleaseWhileOthersCanTakeTheLock() {
    ControlLock control = new ControlLock();
    List<String> steps = new CopyOnWriteArrayList<>();
    Runnable onAnotherThread =
        () ->
            Waits.join(
                CompletableFuture.runAsync(() -> control.run(() -> steps.add("another thread"))));

    control.run(
        () -> {
          control.run(() -> control.afterRelease(onAnotherThread));
          steps.add("still held");
        });

    assertThat(steps).containsExactly("still held", "another thread");
  }
}
