package io.github.kubeinformer.internal.reconcile.write;

import static org.assertj.core.api.Assertions.assertThat;

import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.informer.tracking.Cause;
import io.github.kubeinformer.internal.support.VirtualTimer;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.atomic.AtomicInteger;
import org.junit.jupiter.api.Test;

/** Which events are a run's own, and for how long its next run waits. */
class OwnWritesTest {

  private static final ObjectId CHILD = new ObjectId("local", new ResourceKey("ns", "child"));

  private final AtomicInteger told = new AtomicInteger();
  private final OwnWrites writes =
      new OwnWrites(new VirtualTimer(), Runnable::run, told::incrementAndGet);
  private final CompletableFuture<Void> seen = new CompletableFuture<>();

  private static Cause changeTo(long version) {
    return new Cause("ConfigMap", CHILD, "changed", version);
  }

  @Test
  void eventsThatOvertakeTheReplyAreJudgedWhenItComes() {
    OwnWrites.Write write = writes.begin("ConfigMap", CHILD);

    assertThat(writes.absorbs(changeTo(5))).isTrue();
    assertThat(writes.absorbs(changeTo(6))).isTrue();
    assertThat(writes.absorbs(new Cause("Secret", CHILD, "changed", 5))).isFalse();

    assertThat(writes.end(write, 5, false, seen)).containsExactly(changeTo(6));
  }

  @Test
  void writeIsItsOwnUntilTheCachesHaveIt() {
    writes.end(writes.begin("ConfigMap", CHILD), 5, false, seen);

    assertThat(writes.absorbs(changeTo(5))).isTrue();
    assertThat(writes.absorbs(Cause.gone("ConfigMap", CHILD))).isFalse();
    seen.complete(null);
    assertThat(writes.absorbs(changeTo(5))).isFalse();
    assertThat(writes.isEmpty()).isTrue();
  }

  @Test
  void failedWriteExplainsNothing() {
    OwnWrites.Write write = writes.begin("ConfigMap", CHILD);
    writes.absorbs(changeTo(5));

    assertThat(writes.end(write, -1, false, seen)).containsExactly(changeTo(5));
  }

  @Test
  void nextRunWaitsUntilWhatIsAwaitedHasCome() {
    writes.await(null, null, seen);
    assertThat(writes.awaited()).hasSize(1);

    seen.complete(null);

    assertThat(writes.awaited()).isEmpty();
    assertThat(told).hasValue(1);
  }
}
