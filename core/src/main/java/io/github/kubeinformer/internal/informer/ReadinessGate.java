package io.github.kubeinformer.internal.informer;

import io.github.kubeinformer.internal.delivery.Handler;
import java.util.List;
import java.util.function.Supplier;

/** One informer's say in the application's readiness. Confined to the control lock. */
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
    return rule != Readiness.IGNORE && (!everReady || (rule == Readiness.FRESH && staleTooLong));
  }

  private boolean counts(Handler handler) {
    return handler.plan().role().isEmpty()
        && (handler.plan().wholeSet() || rule == Readiness.HANDLED);
  }
}
