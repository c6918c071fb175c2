package io.github.kubeinformer.internal.options;

import java.time.Duration;

/**
 * How a reconciler is run.
 *
 * @param handler all that it has in common with a handler
 * @param timeout zero for none
 * @param condition empty for none
 */
public record ReconcilerSettings(
    HandlerSettings handler, Duration timeout, boolean cleansUpWhenUnselected, String condition) {

  public static final ReconcilerSettings DEFAULTS =
      new ReconcilerSettings(
          HandlerSettings.DEFAULTS
              .named("reconciler")
              .withConcurrency(4)
              .with(HandlerSettings.Flag.LEADER_ONLY, true),
          Duration.ZERO,
          false,
          "");

  public ReconcilerSettings {
    OptionValues.checkPeriod("timeout", timeout);
  }

  public ReconcilerSettings with(HandlerSettings changed) {
    return new ReconcilerSettings(changed, timeout, cleansUpWhenUnselected, condition);
  }

  public ReconcilerSettings withTimeout(Duration limit) {
    return new ReconcilerSettings(handler, limit, cleansUpWhenUnselected, condition);
  }

  public ReconcilerSettings cleaningUpWhenUnselected() {
    return new ReconcilerSettings(handler, timeout, true, condition);
  }

  public ReconcilerSettings withCondition(String type) {
    return new ReconcilerSettings(handler, timeout, cleansUpWhenUnselected, type);
  }
}
