package io.github.kubeinformer.internal.informer;

import io.github.kubeinformer.internal.delivery.Handler;
import java.util.List;
import java.util.function.Supplier;

/**
 * Decides whether one informer keeps the application from being ready. Confined to the control
 * lock.
 */
final class ReadinessGate {
  private final Readiness rule;

  private final Supplier<List<Handler>> handlers;
  private boolean everReady;

  ReadinessGate(Readiness rule, Supplier<List<Handler>> handlers) {
    this.rule = rule;
    this.handlers = handlers;
  }

  /** Tells whether the informer keeps the application out of service. */
  boolean holds(boolean everReadable, boolean synced, boolean awaitsView, boolean staleTooLong) {
    if (!everReady && everReadable) {
      everReady =
          !synced || handlers.get().stream().filter(this::counts).allMatch(Handler::isCaughtUp);
    }
    return rule != Readiness.IGNORE
        && (!everReady || awaitsView || (rule == Readiness.FRESH && staleTooLong));
  }

  private boolean counts(Handler handler) {
    return handler.plan().role().isEmpty()
        && handler.plan().view().isEmpty()
        && (handler.plan().wholeSet() || rule == Readiness.HANDLED);
  }
}
