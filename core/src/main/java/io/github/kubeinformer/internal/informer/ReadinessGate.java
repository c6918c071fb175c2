package io.github.kubeinformer.internal.informer;

import io.github.kubeinformer.internal.delivery.Handler;
import io.github.kubeinformer.internal.delivery.Handlers;

/** One informer's say in the application's readiness. Confined to the informer's lock. */
final class ReadinessGate {
  private final Readiness rule;

  private final Handlers handlers;
  private boolean everReady;

  ReadinessGate(Readiness rule, Handlers handlers) {
    this.rule = rule;
    this.handlers = handlers;
  }

  /** Tells whether the informer keeps the application out of service. */
  boolean holds(boolean everReadable, boolean synced, boolean staleTooLong) {
    if (!everReady && everReadable) {
      everReady =
          !synced || handlers.list().stream().filter(this::counts).allMatch(Handler::isCaughtUp);
    }
    return rule != Readiness.IGNORE && (!everReady || (rule == Readiness.FRESH && staleTooLong));
  }

  private boolean counts(Handler handler) {
    return handler.plan().role().isEmpty()
        && (handler.plan().wholeSet() || rule == Readiness.HANDLED);
  }
}
