package io.github.kubeinformer;

import java.time.Duration;

/**
 * How a reconciler is run: the attributes of {@link InformerReconciler}, for code. Immutable: each
 * method that sets something returns new options.
 */
public final class ReconcilerOptions {
  private static final ReconcilerOptions DEFAULTS =
      new ReconcilerOptions(
          HandlerOptions.defaults().named("reconciler").withConcurrency(4), true, Duration.ZERO);

  private final HandlerOptions queue;
  private final boolean leader;
  private final Duration timeout;

  private ReconcilerOptions(HandlerOptions queue, boolean leader, Duration timeout) {
    this.queue = queue;
    this.leader = leader;
    this.timeout = timeout;
  }

  /** Four objects at a time, on the leader, with no timeout and the informer's resync. */
  public static ReconcilerOptions defaults() {
    return DEFAULTS;
  }

  /** Names the reconciler in logs and status. */
  public ReconcilerOptions named(String name) {
    return new ReconcilerOptions(queue.named(name), leader, timeout);
  }

  /** See {@link InformerReconciler#resync}. Zero is off. */
  public ReconcilerOptions withResync(Duration period) {
    return new ReconcilerOptions(queue.withResync(period), leader, timeout);
  }

  /** See {@link InformerReconciler#timeout}. Zero is off. */
  public ReconcilerOptions withTimeout(Duration limit) {
    return new ReconcilerOptions(queue, leader, HandlerOptions.checkPeriod("timeout", limit));
  }

  /** See {@link InformerReconciler#concurrency}. */
  public ReconcilerOptions withConcurrency(int concurrency) {
    return new ReconcilerOptions(queue.withConcurrency(concurrency), leader, timeout);
  }

  /** See {@link InformerReconciler#skipStatusUpdates}. */
  public ReconcilerOptions skippingStatusUpdates() {
    return new ReconcilerOptions(queue.skippingStatusUpdates(), leader, timeout);
  }

  /** Runs without a Lease, as {@code leaderOnly = false} does. */
  public ReconcilerOptions onEveryReplica() {
    return new ReconcilerOptions(queue, false, timeout);
  }

  /** Returns all that a reconciler has in common with a handler. */
  public HandlerOptions asHandler() {
    return leader ? queue.leaderOnly() : queue;
  }

  /** Returns how long a run may take; zero means without limit. */
  public Duration timeout() {
    return timeout;
  }
}
