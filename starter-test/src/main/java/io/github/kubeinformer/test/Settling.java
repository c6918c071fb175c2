package io.github.kubeinformer.test;

import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.engine.Engine;
import io.github.kubeinformer.internal.engine.Inspection;
import io.github.kubeinformer.internal.engine.TestControls;
import java.time.Duration;
import java.util.List;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Supplier;
import java.util.stream.Stream;
import org.jspecify.annotations.Nullable;
import org.springframework.util.Assert;

/** Waits until the application has nothing left to do about the server's objects. */
final class Settling {
  private static final Duration LIMIT = Duration.ofSeconds(30);
  private static final Duration POLL = Duration.ofMillis(2);

  private final EmbeddedServer server;
  private final Activity activity;
  private final Supplier<@Nullable Engine> engine;

  /** There is no engine if informers are switched off. */
  Settling(EmbeddedServer server, Activity activity, Supplier<@Nullable Engine> engine) {
    this.server = server;
    this.activity = activity;
    this.engine = engine;
  }

  void await() {
    await(LIMIT);
  }

  void await(Duration limit) {
    long began = System.nanoTime();
    for (Optional<TestControls> controls = controls(); controls.isPresent(); ) {
      // Nothing may run or be written between the first look and the last.
      long version = server.version();
      OptionalLong before = activity.tasksIfIdle();
      List<String> behind = controls.get().lagging(version, server.catalog::serves);
      if (behind.isEmpty()
          && before.isPresent()
          && before.equals(activity.tasksIfIdle())
          && version == server.version()) {
        controls.get().noteRest();
        return;
      }
      if (System.nanoTime() - began > limit.toNanos()) {
        List<String> reasons =
            Stream.concat(controls.get().running().stream(), behind.stream()).toList();
        throw new AssertionError(
            "The application is not idle after "
                + limit.toSeconds()
                + " s. "
                + (reasons.isEmpty() ? "Its handlers keep writing." : String.join(" ", reasons)));
      }
      if (!behind.isEmpty()) {
        controls.get().hurry();
      }
      LockSupport.parkNanos(POLL.toNanos());
      Assert.state(
          !Thread.currentThread().isInterrupted(),
          "Interrupted while waiting for the application.");
    }
  }

  void advance(Duration time) {
    await();
    activity.clock.advance(
        time,
        () -> {
          activity.awaitIdle(LIMIT);
          await();
        });
  }

  void restartHandlers() {
    controls().ifPresent(TestControls::restartHandlers);
  }

  private Optional<TestControls> controls() {
    return Optional.ofNullable(engine.get()).map(TestControls::new);
  }

  Optional<ResourceKey> lease() {
    return Optional.ofNullable(engine.get())
        .flatMap(found -> new Inspection(found).lease())
        .map(lease -> new ResourceKey(lease.namespace(), lease.name()));
  }
}
