package io.github.kubeinformer.internal.informer;

import io.github.kubeinformer.internal.delivery.Handler;
import io.github.kubeinformer.internal.delivery.HandlerPlan;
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
  boolean holds(boolean everReadable, boolean synced, boolean staleTooLong) {
    if (!everReady && everReadable) {
      everReady =
          !synced || handlers.get().stream().filter(this::counts).allMatch(Handler::isCaughtUp);
    }
    boolean awaitsView =
        handlers.get().stream()
            .anyMatch(handler -> isViewOfStartUp(handler) && !handler.isCaughtUp());
    return rule != Readiness.IGNORE
        && (!everReady || awaitsView || (rule == Readiness.FRESH && staleTooLong));
  }

  static boolean isViewOfStartUp(Handler handler) {
    return handler.plan().view().filter(HandlerPlan.ViewFactory::isOfStartUp).isPresent();
  }

  private boolean counts(Handler handler) {
    return handler.plan().role().isEmpty()
        && handler.plan().view().isEmpty()
        && (handler.plan().wholeSet() || rule == Readiness.HANDLED);
  }
}
