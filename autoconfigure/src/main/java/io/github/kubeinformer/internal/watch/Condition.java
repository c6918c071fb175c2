package io.github.kubeinformer.internal.watch;

import io.github.kubeinformer.InformerState;
import org.jspecify.annotations.Nullable;

/**
 * How one watch is doing.
 *
 * @param filled a list has been applied
 * @param absent the resource is known not to be served
 * @param lapsed the resource has been absent since the last list was applied
 */
public record Condition(boolean filled, boolean absent, boolean lapsed, @Nullable Problem problem) {

  public static final Condition NEW = new Condition(false, false, false, null);

  public InformerState state() {
    if (absent) {
      return InformerState.ABSENT;
    } else if (!filled) {
      return InformerState.SYNCING;
    }
    return problem == null ? InformerState.SYNCED : InformerState.STALE;
  }

  Condition with(@Nullable Problem changed) {
    return new Condition(filled, absent, lapsed, changed);
  }

  Condition withAbsent(boolean isAbsent) {
    return new Condition(filled, isAbsent, lapsed || isAbsent, problem);
  }

  Condition listed() {
    return new Condition(true, false, false, problem);
  }
}
