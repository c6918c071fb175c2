package io.github.kubeinformer;

import java.time.Duration;
import java.util.function.UnaryOperator;

/**
 * How a reconciler is run: the attributes of {@link InformerReconciler}, for code. Immutable: each
 * method that sets something returns new options.
 */
public final class ReconcilerOptions {
  private static final ReconcilerOptions DEFAULTS =
      new ReconcilerOptions(
          HandlerOptions.defaults().named("reconciler").withConcurrency(4),
          HandlerOptions::leaderOnly,
          Duration.ZERO,
          false);

  private final HandlerOptions queue;
  private final UnaryOperator<HandlerOptions> where;
  private final Duration timeout;
  private final boolean whenUnselected;

  private ReconcilerOptions(
      HandlerOptions queue,
      UnaryOperator<HandlerOptions> where,
      Duration timeout,
      boolean whenUnselected) {
    this.whenUnselected = whenUnselected;
    this.queue = queue;
    this.where = where;
    this.timeout = timeout;
  }

  /** Four objects at a time, on the leader, with no timeout and the informer's resync. */
  public static ReconcilerOptions defaults() {
    return DEFAULTS;
  }

  /**
   * Names the reconciler in logs and status, and on its children. Under another name it is another
   * reconciler, which prunes none of these.
   */
  public ReconcilerOptions named(String name) {
    return new ReconcilerOptions(queue.named(name), where, timeout, whenUnselected);
  }

  /** See {@link InformerReconciler#resync}. Zero is off. */
  public ReconcilerOptions withResync(Duration period) {
    return new ReconcilerOptions(queue.withResync(period), where, timeout, whenUnselected);
  }

  /** See {@link InformerReconciler#timeout}. Zero is off. */
  public ReconcilerOptions withTimeout(Duration limit) {
    return new ReconcilerOptions(
        queue, where, HandlerOptions.checkPeriod("timeout", limit), whenUnselected);
  }

  /** See {@link InformerReconciler#concurrency}. */
  public ReconcilerOptions withConcurrency(int concurrency) {
    return new ReconcilerOptions(
        queue.withConcurrency(concurrency), where, timeout, whenUnselected);
  }

  /** See {@link InformerReconciler#skipStatusUpdates}. */
  public ReconcilerOptions skippingStatusUpdates() {
    return new ReconcilerOptions(queue.skippingStatusUpdates(), where, timeout, whenUnselected);
  }

  /** Runs without a Lease, as {@code leaderOnly = false} does. */
  public ReconcilerOptions onEveryReplica() {
    return new ReconcilerOptions(queue, UnaryOperator.identity(), timeout, whenUnselected);
  }

  /** See {@link InformerReconciler#sharded}. */
  public ReconcilerOptions sharded() {
    return new ReconcilerOptions(queue, HandlerOptions::sharded, timeout, whenUnselected);
  }

  /** See {@link InformerFinalizer#whenUnselected}. */
  public ReconcilerOptions cleaningUpWhenUnselected() {
    return new ReconcilerOptions(queue, where, timeout, true);
  }

  /** Tells whether its finalizer also cleans up an object that has left the selectors. */
  public boolean cleansUpWhenUnselected() {
    return whenUnselected;
  }

  /** Returns all that a reconciler has in common with a handler. */
  public HandlerOptions asHandler() {
    return where.apply(queue);
  }

  /** Returns how long a run may take; zero means without limit. */
  public Duration timeout() {
    return timeout;
  }
}
