package io.github.kubeinformer.internal.derived;

import static java.util.Objects.requireNonNull;

import io.github.kubeinformer.internal.informer.tracking.Cause;
import io.github.kubeinformer.internal.informer.tracking.DependencyIndex;
import io.github.kubeinformer.internal.informer.tracking.ReadSet;
import io.github.kubeinformer.internal.informer.tracking.ReadTracking;
import io.github.kubeinformer.internal.support.Timer;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.CompletionStage;
import java.util.concurrent.atomic.AtomicBoolean;
import java.util.function.Supplier;
import java.util.stream.Stream;

/**
 * One call of {@link Informers#whenPresent}. Thread-safe.
 *
 * @param <R> the result
 */
final class PresenceWait<R> implements DependencyIndex.Dependent {
  private final Supplier<Optional<R>> read;
  private final ReadTracking tracking;
  private final Waiter<R> waiter;
  private final ReadSet dependencies = new ReadSet(this);
  private final Sources sources = new Sources();
  private final AtomicBoolean due = new AtomicBoolean();

  private PresenceWait(Supplier<Optional<R>> read, ReadTracking tracking, Waiter<R> waiter) {
    this.read = read;
    this.tracking = tracking;
    this.waiter = waiter;
  }

  static <R> CompletionStage<R> begin(
      Supplier<Optional<R>> read,
      Duration timeout,
      ReadTracking tracking,
      Callbacks callbacks,
      Timer clock) {
    Waiter<R> waiter = new Waiter<>(callbacks);
    PresenceWait<R> wait = new PresenceWait<>(read, tracking, waiter);
    waiter.whenEnded(wait.dependencies::close);
    wait.askSoon();
    return waiter.limit(
        timeout,
        clock,
        () -> "The supplier has found nothing",
        () -> wait.sources.gapIn(() -> Stream.of(wait.dependencies)));
  }

  @Override
  public void changed(Cause cause) {
    askSoon();
  }

  private void askSoon() {
    if (!due.getAndSet(true)) {
      waiter.step(this::ask);
    }
  }

  private void ask() {
    due.set(false);
    try {
      Optional<R> found = new TrackedCall(dependencies, sources, null).make(tracking, read);
      requireNonNull(found, "The supplier returned null. Return Optional.empty() to go on waiting.")
          .ifPresent(waiter::complete);
    } catch (RuntimeException thrown) {
      if (!TrackedCall.isOfUnsyncedRead(thrown)) {
        throw thrown;
      }
    }
  }
}
