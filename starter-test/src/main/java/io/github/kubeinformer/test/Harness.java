package io.github.kubeinformer.test;

import io.github.kubeinformer.internal.binding.Binding;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.realserver.RealServer;
import io.github.kubeinformer.internal.requests.ApplicationRequests;
import io.github.kubeinformer.internal.testcluster.TestClusters;
import java.time.Duration;
import java.util.Optional;
import java.util.concurrent.locks.ReentrantLock;
import java.util.function.Supplier;

/**
 * The parts that run one context's tests. One thread at a time drives them, which is mostly the
 * test's.
 */
final class Harness {
  /** A handler may answer a deletion with a write. */
  private static final int RESET_ROUNDS = 10;

  final TestClusters clusters;
  final Activity activity;
  final ApplicationRequests requests;
  final Binding binding;
  final BeanRenewal beans;
  final Settling settling;
  final HandlerFailures failures;

  /** There are no controls if informers are switched off. */
  final Supplier<Optional<TestControls>> controls;

  private final ReentrantLock driver = new ReentrantLock();
  private volatile long lastDriven = System.nanoTime();
  private Pace pace;

  Harness(
      TestClusters clusters,
      Activity activity,
      ApplicationRequests requests,
      Binding binding,
      BeanRenewal beans,
      Supplier<Optional<TestControls>> controls) {
    this.clusters = clusters;
    this.activity = activity;
    this.requests = requests;
    this.binding = binding;
    this.beans = beans;
    this.controls = controls;
    this.settling = new Settling(clusters, activity, controls);
    this.failures = new HandlerFailures(controls, activity.thrown);
    this.pace = settling;
  }

  /** Does some work that no other thread's may overlap with. */
  void drive(Runnable work) {
    driver.lock();
    try {
      work.run();
    } finally {
      lastDriven = System.nanoTime();
      driver.unlock();
    }
  }

  /** Tells whether the test has been elsewhere for this long. Any thread may ask. */
  boolean isLeftAloneFor(Duration time) {
    return !driver.isLocked() && System.nanoTime() - lastDriven > time.toNanos();
  }

  Pace pace() {
    return pace;
  }

  void setPace(Pace chosen) {
    pace = chosen;
  }

  void beginTest() {
    settling.await();
    activity.time.beginTest(clusters.get(ObjectId.LOCAL).server() instanceof RealServer);
  }

  /**
   * Empties the clusters, and fails if the application has made a request that its roles do not
   * allow.
   */
  void endTest() {
    Optional<String> denied = missingRules();
    try {
      reset();
    } finally {
      // The reset passes over finalizers, and so causes requests that a cluster never would.
      requests.roles().forget();
    }
    if (denied.isPresent()) {
      throw new AssertionError(denied.get());
    }
  }

  /** Returns the message for the requests that the roles have not allowed, if there were any. */
  Optional<String> missingRules() {
    return requests
        .roles()
        .verdict(call -> controls.get().filter(it -> it.canDoWithout(call)).isPresent());
  }

  private void reset() {
    try {
      int round = 0;
      while (round++ < RESET_ROUNDS && settling.atOnce(() -> clusters.clear(settling.leases()))) {
        settling.await();
      }
    } finally {
      failures.forget();
    }
    settling.await();
  }
}
