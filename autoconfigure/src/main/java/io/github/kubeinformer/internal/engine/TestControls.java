package io.github.kubeinformer.internal.engine;

import io.github.kubeinformer.InformerState;
import io.github.kubeinformer.InformerStatus;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.lease.Leadership;
import io.github.kubeinformer.internal.lease.Role;
import io.github.kubeinformer.internal.reconcile.ReconcileDelivery;
import io.github.kubeinformer.internal.reconcile.Reconcilers;
import io.github.kubeinformer.internal.resource.ResourceName;
import io.github.kubeinformer.internal.text.Text;
import java.util.ArrayList;
import java.util.List;
import java.util.function.Predicate;
import java.util.stream.Stream;

/** Lets a test harness that is itself the API server bring the engine to rest. Thread-safe. */
public final class TestControls {
  private final Engine engine;

  public TestControls(Engine engine) {
    this.engine = engine;
  }

  /** Cuts every wait before a request short. */
  public void hurry() {
    engine.informers().forEach(informer -> informer.lifecycle().hurry());
  }

  /** Starts each handler afresh, with no retries, a new resync period and a new log budget. */
  public void restartHandlers() {
    engine.informers().forEach(informer -> informer.handlers().restart());
  }

  /** Says that nothing is left to do, so that the next change is not taken for a run's echo. */
  public void noteRest() {
    reconcilers().forEach(ReconcileDelivery::noteRest);
  }

  private Stream<ReconcileDelivery<?>> reconcilers() {
    return engine.informers().stream()
        .flatMap(informer -> Reconcilers.running(informer).values().stream());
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
    for (CachedInformer<?> informer : engine.informers()) {
      InformerStatus status = informer.status();
      boolean current =
          served.test(informer.definition().resource().name())
              ? status.state() == InformerState.SYNCED
                  && informer.lifecycle().watches().stream()
                      .allMatch(watch -> watch.versions().hasReached(version))
              : status.state() == InformerState.ABSENT;
      if (!current) {
        lagging.add(
            informer
                + " is "
                + status.state()
                + " and behind the cluster."
                + status.problem().map(problem -> " " + problem).orElse(""));
      }
    }
    reconcilers()
        .flatMap(delivery -> delivery.loops().stream())
        .forEach(loop -> lagging.add(loop + "."));
    if (Stream.of(Role.values()).map(engine::leadership).anyMatch(Leadership::isStanding)) {
      lagging.add("The application does not hold its Lease.");
    }
    return lagging;
  }
}
