package io.github.kubeinformer.internal.watch.protocol;

import io.github.kubeinformer.InformerState;
import org.jspecify.annotations.Nullable;

/**
 * The health of one watch, as informers report it.
 *
 * @param filled whether a list has been applied
 * @param lapsed whether the resource has been absent since the last list was applied
 */
public record Condition(
    boolean filled, Presence presence, boolean lapsed, @Nullable Problem problem) {
  static final Condition NEW = new Condition(false, Presence.ASSUMED, false, null);

  public boolean absent() {
    return presence == Presence.ABSENT;
  }

  /** Tells whether the objects are those of the resource as it is served now. */
  public boolean hasContent() {
    return filled && !lapsed;
  }

  public InformerState state() {
    if (absent()) {
      return InformerState.ABSENT;
    } else if (!filled) {
      return InformerState.SYNCING;
    }
    return problem == null ? InformerState.SYNCED : InformerState.STALE;
  }

  public Condition with(@Nullable Problem changed) {
    return new Condition(filled, presence, lapsed, changed);
  }

  Condition with(Presence changed) {
    return new Condition(filled, changed, lapsed || changed == Presence.ABSENT, problem);
  }

  Condition healthy() {
    return new Condition(filled, presence.unconfirmed(), lapsed, null);
  }

  /**
   * Returns the condition after a list. That clears the problem, unless it is the watch requests
   * that fail.
   */
  Condition listed(boolean watchesFail) {
    return new Condition(true, Presence.ASSUMED, false, watchesFail && !absent() ? problem : null);
  }
}
