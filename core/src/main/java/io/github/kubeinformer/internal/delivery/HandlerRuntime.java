package io.github.kubeinformer.internal.delivery;

import static java.util.Objects.requireNonNull;

import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.delivery.queue.RunningCalls;
import io.github.kubeinformer.internal.election.Leadership;
import io.github.kubeinformer.internal.election.Role;
import io.github.kubeinformer.internal.support.Threads;
import io.github.kubeinformer.internal.support.Wait;
import java.util.Collection;
import java.util.EnumMap;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import java.util.function.Predicate;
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
  private volatile boolean cachesStopped;
  private volatile Predicate<HandlerPlan> open = none -> false;
  private volatile Optional<Wait> obstacle = Optional.empty();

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

  /**
   * Says which handlers may be called, and what the others wait for. Handlers notice at their next
   * {@link Handlers#refresh}.
   */
  public void setOpen(Predicate<HandlerPlan> which, Optional<Wait> whyNotAll) {
    open = which;
    obstacle = whyNotAll;
  }

  /** Stops or restarts the derived views, which notice at their next {@link Handlers#refresh}. */
  public void setCachesStopped(boolean stopped) {
    cachesStopped = stopped;
  }

  HandlerLimits limits() {
    return limits;
  }

  boolean isOpen(HandlerPlan plan) {
    return plan.view().isPresent() ? !cachesStopped : open.test(plan);
  }

  Optional<Wait> obstacle() {
    return obstacle;
  }

  CallObserver observer() {
    return observer;
  }
}
