package io.github.kubeinformer.internal.reconcile.write;

import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowable;

import io.github.kubeinformer.internal.support.VirtualTimer;
import java.time.Duration;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.CountDownLatch;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import org.junit.jupiter.api.Test;

class WriteGuardTest {
  @Test
  void runEndsOnlyOnceAWriteOnAnotherThreadHasBeenBrokenOff() throws Exception {
    WriteGuard guard = new WriteGuard(() -> true, Duration.ZERO, new VirtualTimer());
    CountDownLatch sent = new CountDownLatch(1);
    AtomicBoolean brokenOff = new AtomicBoolean();
    Supplier<Boolean> write =
        () -> {
          sent.countDown();
          return brokenOff.getAndSet(
              catchThrowable(new CountDownLatch(1)::await) instanceof InterruptedException);
        };

    guard.spendOn(
        () -> {
          new Thread(() -> guard.write(write)).start();
          sent.await();
        },
        () -> CompletableFuture.completedFuture(null));

    assertThat(brokenOff).isTrue();
  }
}
