package io.github.kubeinformer.internal.delivery;

import io.github.kubeinformer.EventCause;
import io.github.kubeinformer.Subscription;
import io.github.kubeinformer.internal.client.resource.InformerId;
import io.github.kubeinformer.internal.delivery.queue.WorkQueue;
import io.github.kubeinformer.internal.election.Leadership;
import io.github.kubeinformer.internal.support.ControlLock;
import io.github.kubeinformer.internal.support.Text;
import java.util.List;
import java.util.Set;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.Collectors;

/**
 * One informer's handlers and reconcilers, in all its clusters. Thread-safe: each change takes the
 * control lock, and the lists take none.
 */
public final class Handlers {

  private final HandlerSource source;
  private final HandlerRuntime runtime;
  private final ControlLock control;
  private final List<Handler> all = new CopyOnWriteArrayList<>();

  public Handlers(HandlerSource source, HandlerRuntime runtime) {
    this.source = source;
    this.runtime = runtime;
    this.control = runtime.threads().control();
  }

  /**
   * Adds a handler for one cluster of the informer, or for all of them. Call under the control
   * lock.
   */
  public Subscription add(InformerId target, HandlerPlan plan) {
    plan.role().map(runtime::leadership).ifPresent(Leadership::checkName);
    Set<String> taken = of(target).stream().map(Handler::name).collect(Collectors.toSet());
    Handler handler =
        new Handler(
            target,
            Text.firstFree(plan.options().name(), taken),
            plan,
            runtime,
            source,
            this::remove);
    all.add(handler);
    handler.refresh();
    source.handlersChanged();
    return handler;
  }

  public List<Handler> list() {
    return List.copyOf(all);
  }

  /**
   * Returns the handlers that were added for exactly this target, which is one cluster or the whole
   * fleet.
   */
  public List<Handler> of(InformerId target) {
    return all.stream().filter(handler -> handler.target().equals(target)).toList();
  }

  /** Returns the handlers that are called for the objects of a cluster. */
  public List<Handler> calledFor(String cluster) {
    return all.stream()
        .filter(handler -> InformerId.covers(handler.target().cluster(), cluster))
        .toList();
  }

  /**
   * Tells the fleet's handlers that a cluster has come or gone. The whole set has an entry for each
   * cluster, even for one with no objects.
   */
  public void noteCluster(String cluster) {
    all.stream()
        .filter(handler -> handler.target().cluster().equals(InformerId.SEVERAL))
        .flatMap(handler -> handler.delivery().stream())
        .forEach(delivery -> delivery.changed(cluster, List.of(), EventCause.SCOPE_CHANGE));
  }

  /**
   * Starts, pauses or stops each handler, as its informer, the application and its Lease now allow.
   */
  public void refresh() {
    control.run(() -> all.forEach(Handler::refresh));
  }

  /** Starts each handler afresh, with no retries, a new resync period and a new log budget. */
  public void restart() {
    control.run(
        () -> {
          all.forEach(Handler::reset);
          refresh();
        });
  }

  /** Ends some of the handlers for good, and returns the queues that they had. */
  public List<WorkQueue<?>> end(List<Handler> some) {
    return control.get(
        () -> {
          List<WorkQueue<?>> ended =
              some.stream().<WorkQueue<?>>flatMap(handler -> handler.end().stream()).toList();
          if (all.removeAll(some)) {
            source.handlersChanged();
          }
          return ended;
        });
  }

  private void remove(Handler handler) {
    end(List.of(handler)).forEach(WorkQueue::awaitEntry);
  }
}
