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

  /** Adds one for a cluster of the informer, or for all. Call under the control lock. */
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

  /** Returns those that were added for just this cluster, or just for the whole fleet. */
  public List<Handler> of(InformerId target) {
    return all.stream().filter(handler -> handler.target().equals(target)).toList();
  }

  /** Returns those that are called for the objects of a cluster. */
  public List<Handler> calledFor(String cluster) {
    return all.stream()
        .filter(handler -> InformerId.covers(handler.target().cluster(), cluster))
        .toList();
  }

  /**
   * Says that a cluster has come or gone, which a fleet's whole set shows even if it has no
   * objects.
   */
  public void noteCluster(String cluster) {
    all.stream()
        .filter(handler -> handler.target().cluster().equals(InformerId.SEVERAL))
        .flatMap(handler -> handler.delivery().stream())
        .forEach(delivery -> delivery.changed(cluster, List.of(), EventCause.SCOPE_CHANGE));
  }

  /** Has each handler notice that the informer or the application has started or stopped it. */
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
