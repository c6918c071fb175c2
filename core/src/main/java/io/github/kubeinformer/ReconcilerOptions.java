package io.github.kubeinformer;

import io.github.kubeinformer.internal.options.HandlerSettings;
import io.github.kubeinformer.internal.options.HandlerSettings.Flag;
import io.github.kubeinformer.internal.options.Options;
import io.github.kubeinformer.internal.options.ReconcilerSettings;
import java.time.Duration;

/**
 * The attributes of {@link InformerReconciler}, for reconcilers that are registered from code.
 * Immutable: each method that sets something returns new options.
 */
public final class ReconcilerOptions extends Options<ReconcilerSettings> {

  private ReconcilerOptions(ReconcilerSettings values) {
    super(values);
  }

  /**
   * Returns the default options: four objects at a time, on the leader only, with no timeout, no
   * condition, and the informer's resync period.
   */
  public static ReconcilerOptions defaults() {
    return new ReconcilerOptions(ReconcilerSettings.DEFAULTS);
  }

  /**
   * Names the reconciler in logs and status, and on its children. Keep the name stable: a
   * reconciler does not prune children that were applied under another name.
   */
  public ReconcilerOptions named(String name) {
    return with(values().handler().named(name));
  }

  /**
   * Sets the {@linkplain InformerReconciler#resync resync period}. Zero turns resync off.
   *
   * @throws IllegalArgumentException unless the period is zero, or from 1 ms to 365 days
   */
  public ReconcilerOptions withResync(Duration period) {
    return with(values().handler().withResync(period));
  }

  /**
   * Sets the {@linkplain InformerReconciler#timeout time limit of a run}. Zero means no limit.
   *
   * @throws IllegalArgumentException unless the limit is zero, or from 1 ms to 365 days
   */
  public ReconcilerOptions withTimeout(Duration limit) {
    return new ReconcilerOptions(values().withTimeout(limit));
  }

  /**
   * Sets the type of the {@linkplain InformerReconciler#condition condition} to keep in each
   * object's status. An empty type means none. {@link Informer#reconcile} throws {@link
   * IllegalArgumentException} if the type is malformed, or the objects cannot hold a condition.
   */
  public ReconcilerOptions withCondition(String type) {
    return new ReconcilerOptions(values().withCondition(type.strip()));
  }

  /**
   * Sets {@linkplain InformerReconciler#concurrency how many objects are reconciled at once}.
   *
   * @throws IllegalArgumentException if the number is less than 1
   */
  public ReconcilerOptions withConcurrency(int concurrency) {
    return with(values().handler().withConcurrency(concurrency));
  }

  /** See {@link InformerReconciler#skipStatusUpdates}. */
  public ReconcilerOptions skippingStatusUpdates() {
    return with(values().handler().with(Flag.SKIP_STATUS, true));
  }

  /** Runs the reconciler on every replica, without a Lease, as {@code leaderOnly = false} does. */
  public ReconcilerOptions onEveryReplica() {
    return with(values().handler().with(Flag.LEADER_ONLY, false).with(Flag.SHARDED, false));
  }

  /** See {@link InformerReconciler#sharded}. */
  public ReconcilerOptions sharded() {
    return with(values().handler().with(Flag.SHARDED, true));
  }

  /**
   * Also cleans up objects that stop matching the informer's selectors, as {@link
   * InformerFinalizer#whenUnselected} does. {@link Informer#reconcile} throws {@link
   * IllegalArgumentException} if it is given these options and no finalizer.
   */
  public ReconcilerOptions cleaningUpWhenUnselected() {
    return new ReconcilerOptions(values().cleaningUpWhenUnselected());
  }

  private ReconcilerOptions with(HandlerSettings handler) {
    return new ReconcilerOptions(values().with(handler));
  }
}
