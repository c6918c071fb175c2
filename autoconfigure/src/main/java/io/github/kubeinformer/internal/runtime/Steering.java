package io.github.kubeinformer.internal.runtime;

import io.github.kubeinformer.InformerState;
import io.github.kubeinformer.internal.text.Text;
import io.github.kubeinformer.internal.watch.ResourceName;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;

/** Lets a test harness that is itself the API server bring the engine to rest. Thread-safe. */
public final class Steering {

  private final Engine engine;

  public Steering(Engine engine) {
    this.engine = engine;
  }

  /** Cuts every wait before a request short. */
  public void hurry() {
    engine.locked(() -> engine.controls().forEach(control -> control.parts.hurry()));
  }

  /** Starts each handler afresh, with no retries, a new resync period and a new log budget. */
  public void restartHandlers() {
    synchronized (engine.lock) {
      for (Control control : engine.controls()) {
        control.handlers.forEach(Handler::stopDelivery);
        control.handlers.forEach(handler -> handler.journal().renewLog());
        control.refreshHandlers();
      }
    }
  }

  /** Names each handler that is in the middle of a call. */
  public List<String> running() {
    return engine.informers().stream()
        .flatMap(informer -> informer.status().handlers().stream())
        .filter(handler -> handler.longestRunningCall().isPresent())
        .map(handler -> "Handler " + Text.quoted(handler.name()) + " is running.")
        .toList();
  }

  /** Says what has not yet caught up with a server at this version. */
  public List<String> lagging(long version, Predicate<ResourceName> served) {
    List<String> lagging = new ArrayList<>();
    synchronized (engine.lock) {
      for (Control control : engine.controls()) {
        InformerState state = control.figures().state();
        boolean current =
            served.test(control.definition.resource().name())
                ? state == InformerState.SYNCED
                    && control.parts.watches().allMatch(watch -> watch.hasReached(version))
                : state == InformerState.ABSENT;
        if (!current) {
          lagging.add(
              "Informer "
                  + Text.quoted(control.name)
                  + " is "
                  + state
                  + " and behind the cluster."
                  + control.status().problem().map(problem -> " " + problem).orElse(""));
        }
      }
      boolean mayLead =
          engine.mayDeliver()
              && !engine.led().isEmpty()
              && engine.led().stream().allMatch(Control::hasEverBeenReadable);
      if (mayLead && engine.leadership.term() == null) {
        lagging.add("The application does not hold its Lease.");
      }
    }
    return lagging;
  }
}
