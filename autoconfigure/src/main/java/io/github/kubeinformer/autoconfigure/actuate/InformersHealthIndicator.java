package io.github.kubeinformer.autoconfigure.actuate;

import io.github.kubeinformer.InformerStatus;
import io.github.kubeinformer.internal.engine.Engine;
import io.github.kubeinformer.internal.engine.Inspection;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.informer.Source;
import io.github.kubeinformer.internal.subscription.Handler;
import io.github.kubeinformer.internal.text.Text;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;

/**
 * Out of service while some informer holds readiness. The details describe each informer, and any
 * trouble with Leases.
 */
final class InformersHealthIndicator implements HealthIndicator {

  private final Engine engine;

  InformersHealthIndicator(Engine engine) {
    this.engine = engine;
  }

  @Override
  public Health health() {
    Health.Builder health = Health.up();
    for (Source<?> source : engine.sources()) {
      boolean holds = source.holdsReadiness();
      Map<String, Object> details = new LinkedHashMap<>();
      if (source instanceof CachedInformer<?> informer) {
        details = describe(informer, Map.of("ready", !holds));
        if (!informer.id().place().isEmpty()) {
          details.put("cluster", informer.id().cluster());
        }
      } else {
        Map<String, Object> clusters = new LinkedHashMap<>();
        source
            .members()
            .forEach(member -> clusters.put(member.id().cluster(), describe(member, Map.of())));
        details.put("ready", !holds);
        details.put("clusters", clusters);
        addFailing(details, source);
      }
      health.withDetail(source.name(), details);
      if (holds) {
        health.outOfService();
      }
    }
    if (!engine.clusters().isComplete()) {
      health.outOfService();
    }
    Map<String, String> refusals = engine.clusters().refusals();
    if (!refusals.isEmpty()) {
      add(health, "refusedClusters", refusals);
    }
    Inspection inspection = new Inspection(engine);
    inspection
        .lease()
        .flatMap(Inspection.Lease::problem)
        .ifPresent(problem -> add(health, "lease", Map.of("problem", problem)));
    inspection
        .shards()
        .ifPresent(
            shards -> {
              Map<String, Object> details = new LinkedHashMap<>();
              details.put("owned", shards.owned());
              details.put("unowned", shards.unowned());
              shards.problem().ifPresent(problem -> details.put("problem", problem));
              add(health, "shards", details);
            });
    return health.build();
  }

  private static Map<String, Object> describe(
      CachedInformer<?> informer, Map<String, Object> readiness) {
    InformerStatus status = informer.status();
    Map<String, Object> details = new LinkedHashMap<>();
    details.put("state", status.state().name());
    details.put("since", status.since().toString());
    details.put("objects", status.objectCount());
    details.putAll(readiness);
    status
        .problem()
        .ifPresent(problem -> details.put("problem", problem.message() + " " + problem.cure()));
    if (!status.misfits().isEmpty()) {
      details.put("misfits", status.misfits().size());
    }
    addFailing(details, informer);
    return details;
  }

  private static void addFailing(Map<String, Object> details, Source<?> source) {
    List<String> failing =
        source.handlers().list().stream()
            .filter(handler -> handler.status().failing() > 0)
            .map(Handler::name)
            .toList();
    if (!failing.isEmpty()) {
      details.put("failingHandlers", failing);
    }
  }

  /** An informer may have that name. */
  private static void add(Health.Builder health, String name, Map<String, ?> details) {
    health.withDetail(Text.firstFree(name, health.build().getDetails().keySet()), details);
  }
}
