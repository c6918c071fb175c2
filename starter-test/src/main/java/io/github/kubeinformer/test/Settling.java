package io.github.kubeinformer.test;

import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.resource.Target;
import io.github.kubeinformer.internal.testcluster.TestCluster;
import io.github.kubeinformer.internal.testcluster.TestClusters;
import io.github.kubeinformer.internal.testcluster.TestServer;
import java.time.Duration;
import java.util.ArrayList;
import java.util.Collections;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.OptionalLong;
import java.util.Set;
import java.util.TreeSet;
import java.util.concurrent.locks.LockSupport;
import java.util.function.Predicate;
import java.util.function.Supplier;
import java.util.stream.Collectors;
import java.util.stream.Stream;
import org.springframework.util.Assert;

/** Waits until the application has nothing left to do about the cluster's objects. */
final class Settling implements Pace {
  private static final Duration LIMIT = Duration.ofSeconds(30);
  private static final Duration CATCHING_UP = Duration.ofSeconds(5);
  private static final Duration SHORTEST_POLL = Duration.ofNanos(200_000);
  private static final Duration LONGEST_POLL = Duration.ofMillis(25);

  /** The engine slows an object after 30 runs in a row. A test lets it go on so many times. */
  private static final int MOST_RELEASES = 3;

  private final TestClusters clusters;
  private final Activity activity;
  private final Supplier<Optional<TestControls>> controls;
  private volatile Predicate<Target> excused = any -> false;

  /** There are no controls if informers are switched off. */
  Settling(TestClusters clusters, Activity activity, Supplier<Optional<TestControls>> controls) {
    this.clusters = clusters;
    this.activity = activity;
    this.controls = controls;
  }

  @Override
  public void rest() {
    await();
  }

  void await() {
    await(LIMIT);
  }

  void await(Duration limit) {
    long began = System.nanoTime();
    Map<String, Integer> releases = new HashMap<>();
    Set<String> causes = new TreeSet<>();
    while (true) {
      // Nothing may run or be written between the first look and the last.
      activity.awaitIdle(LONGEST_POLL);
      Map<String, Long> versions = collect();
      OptionalLong before = activity.tasksIfIdle();
      boolean quiet =
          before.isPresent()
              && lagging(versions).isEmpty()
              && standing().isEmpty()
              && before.equals(activity.tasksIfIdle())
              && versions.equals(latest());
      if (quiet) {
        Map<String, String> loops = controls.get().map(TestControls::releaseLoops).orElse(Map.of());
        if (loops.isEmpty()) {
          controls.get().ifPresent(TestControls::noteRest);
          return;
        }
        describe(loops).forEach(causes::add);
        loops.keySet().forEach(who -> releases.merge(who, 1, Integer::sum));
        if (Collections.max(releases.values()) > MOST_RELEASES) {
          throw new AssertionError("The application never settles. " + first(causes.stream()));
        }
      }
      pause(began, limit, versions);
    }
  }

  /**
   * Makes a change that may take several writes, and lets handlers see only the outcome. It cannot
   * wait for a Lease, whose news comes on their threads.
   */
  <R> R atOnce(Supplier<R> change) {
    return activity.holdingHandlers(
        () -> {
          R result = change.get();
          long began = System.nanoTime();
          Map<String, Long> versions = latest();
          while (!lagging(versions).isEmpty()) {
            pause(began, LIMIT, versions);
            versions = clusters.each(TestCluster::collect);
          }
          return result;
        });
  }

  @Override
  public void advance(Duration time) {
    await();
    activity.clock.advance(time, this::await);
  }

  /**
   * Makes a change. In a fault test, no call begins until every cache has it, whichever is quicker.
   */
  void inOrder(Runnable change) {
    if (!activity.turns.isOneAtATime()) {
      change.run();
      return;
    }
    activity.holdHandlers();
    try {
      change.run();
      awaitCaches();
    } finally {
      activity.releaseHandlers();
    }
  }

  /** Gives the caches a while to catch up with the servers. Any thread may call this. */
  void awaitCaches() {
    long began = System.nanoTime();
    while (isAnyCacheBehind()
        && System.nanoTime() - began < CATCHING_UP.toNanos()
        && !Thread.currentThread().isInterrupted()) {
      park(System.nanoTime() - began);
    }
  }

  boolean isAnyCacheBehind() {
    return !lagging(latest()).isEmpty();
  }

  /** Says which watches are not to be waited for. */
  void excuse(Predicate<Target> watches) {
    excused = watches;
  }

  /**
   * Takes the next step of each deletion. Returns the versions that the servers had before, or none
   * if it is too early for that.
   */
  private Map<String, Long> collect() {
    if (!activity.turns.isOneAtATime()) {
      return clusters.each(TestCluster::collect);
    }
    Map<String, Long> versions = latest();
    if (activity.tasksIfIdle().isEmpty() || !lagging(versions, excused).isEmpty()) {
      return Map.of();
    }
    // A reconciler that has not heard of an owner's deletion would put each collected child back,
    // without end.
    if (lagging(versions, any -> false).isEmpty()) {
      inOrder(() -> clusters.each(TestCluster::collect));
    }
    return versions;
  }

  List<ResourceKey> leases() {
    return controls.get().map(TestControls::leases).orElse(List.of());
  }

  /** The longer it has waited, the less often it looks, since a look can take requests. */
  private void pause(long began, Duration limit, Map<String, Long> versions) {
    long waited = System.nanoTime() - began;
    if (waited > limit.toNanos()) {
      Stream<String> running = controls.get().stream().flatMap(it -> it.running().stream());
      Stream<String> causes = controls.get().stream().flatMap(it -> describe(it.lastCauses()));
      String reasons =
          first(
              Stream.of(running, lagging(versions).stream(), standing().stream())
                  .flatMap(it -> it));
      throw new AssertionError(
          "The application is not idle after %d s. %s %s"
              .formatted(
                  limit.toSeconds(),
                  reasons.isEmpty() ? "It keeps writing." : reasons,
                  first(causes))
              .strip());
    }
    park(waited);
    Assert.state(
        !Thread.currentThread().isInterrupted(), "Interrupted while waiting for the application.");
  }

  private static void park(long waited) {
    LockSupport.parkNanos(Math.min(LONGEST_POLL.toNanos(), SHORTEST_POLL.toNanos() + waited / 4));
  }

  private Map<String, Long> latest() {
    return clusters.each(cluster -> cluster.server().version());
  }

  private List<String> lagging(Map<String, Long> versions) {
    return lagging(versions, excused);
  }

  private List<String> lagging(Map<String, Long> versions, Predicate<Target> passedOver) {
    List<String> lagging = new ArrayList<>();
    versions.forEach(
        (name, version) -> {
          TestServer server = clusters.get(name).server();
          controls
              .get()
              .ifPresent(
                  it ->
                      lagging.addAll(
                          it.hurryLagging(
                              name,
                              watch ->
                                  passedOver.test(watch.target())
                                      || server.hasCaughtUp(watch, version),
                              server.catalog()::serves)));
        });
    return lagging;
  }

  private List<String> standing() {
    return controls.get().map(TestControls::standing).orElse(List.of());
  }

  private static Stream<String> describe(Map<String, String> causes) {
    return causes.entrySet().stream()
        .map(it -> it.getKey() + " ran because " + it.getValue() + ".");
  }

  private static String first(Stream<String> sentences) {
    return sentences.limit(20).collect(Collectors.joining(" "));
  }
}
