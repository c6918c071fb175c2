package io.github.kubeinformer.internal.delivery;

import static java.util.Objects.requireNonNull;

import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.delivery.queue.RunningCalls;
import io.github.kubeinformer.internal.election.Leadership;
import io.github.kubeinformer.internal.election.Role;
import io.github.kubeinformer.internal.support.Threads;
import java.util.Collection;
import java.util.EnumMap;
import java.util.Map;
import java.util.function.Function;
import java.util.stream.Stream;

/**
 * What all handlers of an application share, and whether they may be called at all. Thread-safe.
 */
public final class HandlerRuntime {
  private final Threads threads;
  private final Map<Role, Leadership> leaderships;
  private final HandlerLimits limits;
  private final RunningCalls<ObjectId> calls = new RunningCalls<>();
  private volatile CallObserver observer = CallObserver.NONE;
  private volatile boolean open;

  public HandlerRuntime(
      Threads threads, Function<Role, Leadership> leaderships, HandlerLimits limits) {
    this.threads = threads;
    this.limits = limits;
    this.leaderships = new EnumMap<>(Role.class);
    Stream.of(Role.values()).forEach(role -> this.leaderships.put(role, leaderships.apply(role)));
  }

  public Threads threads() {
    return threads;
  }

  public Leadership leadership(Role role) {
    return requireNonNull(leaderships.get(role));
  }

  public Collection<Leadership> leaderships() {
    return leaderships.values();
  }

  public RunningCalls<ObjectId> calls() {
    return calls;
  }

  public void observeCalls(CallObserver chosen) {
    observer = chosen;
  }

  /** Allows or forbids all calls. Handlers notice at their next {@link Handlers#refresh}. */
  public void setOpen(boolean isOpen) {
    open = isOpen;
    leaderships().forEach(leadership -> leadership.setEnabled(isOpen));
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
