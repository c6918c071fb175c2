package io.github.kubeinformer.internal.reconcile.write;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.resource.ResourceType;
import io.github.kubeinformer.internal.informer.tracking.Cause;
import java.util.List;
import java.util.concurrent.CompletableFuture;
import org.junit.jupiter.api.Test;

/** Which events are a run's own, and what its next run waits for. */
class WriteLogTest {
  private static final Address CHILD =
      new Address("local", ResourceType.of(ConfigMap.class), new ResourceKey("ns", "child"));

  private final WriteLog log = new WriteLog();

  private static Cause change(long from, long to) {
    return new Cause("ConfigMap", CHILD.id(), "changed", from, to);
  }

  private static WriteLog.Lag lag() {
    return new WriteLog.Lag(null, CHILD, new CompletableFuture<>(), 0);
  }

  private void write(long base, long result) {
    log.begin(CHILD);
    log.end(CHILD, base, result);
  }

  @Test
  void eventsThatOvertakeTheReplyAreJudgedWhenItComes() {
    log.begin(CHILD);

    assertThat(log.absorbs(change(4, 5))).isTrue();
    assertThat(log.absorbs(change(5, 6))).isTrue();
    assertThat(log.absorbs(new Cause("Secret", CHILD.id(), "changed", 4, 5))).isFalse();
    assertThat(log.end(CHILD, 4, 5)).containsExactly(change(5, 6));
  }

  @Test
  void changeIsOursOnlyIfItIsExactlyOurStep() {
    write(4, 5);

    assertThat(log.absorbs(change(4, 5))).isTrue();
    assertThat(log.absorbs(change(3, 5))).as("a relist has merged another's change").isFalse();
    assertThat(log.absorbs(change(5, WriteLog.ABSENT))).isFalse();
  }

  @Test
  void failedCreationExplainsNoDeletion() {
    write(WriteLog.ABSENT, WriteLog.ABSENT);

    assertThat(log.absorbs(Cause.gone("ConfigMap", CHILD.id()))).isFalse();
  }

  @Test
  void writeIsInNoCacheUntilOneHasIt() {
    WriteLog.Lag quick = lag();
    log.awaitWrite(CHILD, List.of(quick, lag()), false);
    assertThat(log.lags()).hasSize(2).allMatch(WriteLog.Lag::isInNoCache);

    quick.seen().complete(null);
    log.noteShown(quick);

    assertThat(log.lags()).singleElement().returns(false, WriteLog.Lag::isInNoCache);
  }

  @Test
  void cacheThatNeverCatchesUpIsWaitedForOncePerObject() {
    WriteLog.Lag first = lag();
    log.awaitWrite(CHILD, List.of(first), false);
    log.awaitWrite(CHILD, List.of(lag()), false);

    assertThat(log.endRun(true, informer -> true))
        .map(WriteLog.Lag::seen)
        .containsExactly(first.seen());
    assertThat(log.lags()).singleElement().returns(true, WriteLog.Lag::wasRead);
  }

  @Test
  void digestIsForgottenOnlyByAWholeRunThatHasNoUseForIt() {
    WriteLog.Digest digest = new WriteLog.Digest(1, 2);
    log.remember(CHILD, digest);
    log.endRun(true, informer -> false);
    log.endRun(false, informer -> false);
    assertThat(log.concerns(change(1, 2))).isTrue();

    log.endRun(true, informer -> false);

    assertThat(log.holds(CHILD, digest)).isFalse();
    assertThat(log.concerns(change(1, 2))).isFalse();
  }
}
