package io.github.kubeinformer;

import io.github.kubeinformer.internal.options.HandlerSettings;
import io.github.kubeinformer.internal.options.HandlerSettings.Flag;
import io.github.kubeinformer.internal.options.Options;
import io.github.kubeinformer.internal.options.ReconcilerSettings;
import java.time.Duration;

/**
 * How a reconciler is run: the attributes of {@link InformerReconciler}, for code. Immutable: each
 * method that sets something returns new options.
 */
public final class ReconcilerOptions extends Options<ReconcilerSettings> {

  private ReconcilerOptions(ReconcilerSettings values) {
    super(values);
  }

  /** Four objects at a time, on the leader, with no timeout and the informer's resync. */
  public static ReconcilerOptions defaults() {
    return new ReconcilerOptions(ReconcilerSettings.DEFAULTS);
  }

  /**
   * Names the reconciler in logs and status, and on its children. Under another name it is another
   * reconciler, which prunes none of these.
   */
  public ReconcilerOptions named(String name) {
    return with(values().handler().named(name));
  }

  /** See {@link InformerReconciler#resync}. Zero is off. */
  public ReconcilerOptions withResync(Duration period) {
    return with(values().handler().withResync(period));
  }

  /** See {@link InformerReconciler#timeout}. Zero is off. */
  public ReconcilerOptions withTimeout(Duration limit) {
    return new ReconcilerOptions(values().withTimeout(limit));
  }

  /** See {@link InformerReconciler#condition}. Empty is none. */
  public ReconcilerOptions withCondition(String type) {
    return new ReconcilerOptions(values().withCondition(type.strip()));
  }

  /** See {@link InformerReconciler#concurrency}. */
  public ReconcilerOptions withConcurrency(int concurrency) {
    return with(values().handler().withConcurrency(concurrency));
  }

  /** See {@link InformerReconciler#skipStatusUpdates}. */
  public ReconcilerOptions skippingStatusUpdates() {
    return with(values().handler().with(Flag.SKIP_STATUS, true));
  }

  /** Runs without a Lease, as {@code leaderOnly = false} does. */
  public ReconcilerOptions onEveryReplica() {
    return with(values().handler().with(Flag.LEADER_ONLY, false).with(Flag.SHARDED, false));
  }

  /** See {@link InformerReconciler#sharded}. */
  public ReconcilerOptions sharded() {
    return with(values().handler().with(Flag.SHARDED, true));
  }

  /** See {@link InformerFinalizer#whenUnselected}. */
  public ReconcilerOptions cleaningUpWhenUnselected() {
    return new ReconcilerOptions(values().cleaningUpWhenUnselected());
  }

  private ReconcilerOptions with(HandlerSettings handler) {
    return new ReconcilerOptions(values().with(handler));
  }
}
