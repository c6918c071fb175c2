package io.github.kubeinformer.internal.subscription;

import io.github.kubeinformer.internal.concurrent.Threads;
import io.github.kubeinformer.internal.dispatch.RunningCalls;
import io.github.kubeinformer.internal.lease.Leadership;

/**
 * What all handlers of an application share, and whether they may be called at all. Thread-safe.
 */
public final class HandlerRuntime {
  private final Threads threads;
  private final Leadership leadership;
  private final HandlerLimits limits;
  private final RunningCalls calls = new RunningCalls();
  private volatile CallObserver observer = CallObserver.NONE;
  private volatile boolean open;

  public HandlerRuntime(Threads threads, Leadership leadership, HandlerLimits limits) {
    this.threads = threads;
    this.limits = limits;
    this.leadership = leadership;
  }

  public Threads threads() {
    return threads;
  }

  public Leadership leadership() {
    return leadership;
  }

  public RunningCalls calls() {
    return calls;
  }

  public void observeCalls(CallObserver chosen) {
    observer = chosen;
  }

  /** Handlers notice at their next {@link Handlers#refresh}. */
  public void setOpen(boolean isOpen) {
    open = isOpen;
    leadership.setEnabled(isOpen);
  }

  HandlerLimits limits() {
    return limits;
  }

  boolean isOpen() {
    return open;
  }

  CallObserver observer() {
    return observer;
  }
}
