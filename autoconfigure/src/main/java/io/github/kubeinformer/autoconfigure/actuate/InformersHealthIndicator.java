package io.github.kubeinformer.autoconfigure.actuate;

import io.github.kubeinformer.HandlerStatus;
import io.github.kubeinformer.InformerStatus;
import io.github.kubeinformer.internal.engine.Engine;
import io.github.kubeinformer.internal.engine.Inspection;
import io.github.kubeinformer.internal.informer.CachedInformer;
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
    for (CachedInformer<?> informer : engine.informers()) {
      boolean holds = informer.holdsReadiness();
      InformerStatus status = informer.status();
      Map<String, Object> details = new LinkedHashMap<>();
      details.put("state", status.state().name());
      details.put("since", status.since().toString());
      details.put("objects", status.objectCount());
      details.put("ready", !holds);
      status
          .problem()
          .ifPresent(problem -> details.put("problem", problem.message() + " " + problem.cure()));
      if (!status.misfits().isEmpty()) {
        details.put("misfits", status.misfits().size());
      }
      List<String> failing =
          status.handlers().stream()
              .filter(handler -> handler.failing() > 0)
              .map(HandlerStatus::name)
              .toList();
      if (!failing.isEmpty()) {
        details.put("failingHandlers", failing);
      }
      health.withDetail(status.name(), details);
      if (holds) {
        health.outOfService();
      }
    }
    Inspection inspection = new Inspection(engine);
inspection.lease().flatMap(Inspection.Lease::problem).ifPresent(problem -> add(health, "lease", Map.of("problem", problem)));
inspection.shards().ifPresent(shards -> {
 Map<String, Object> details = new LinkedHashMap<>();
 details.put("owned", shards.owned());
 details.put("unowned", shards.unowned());
 shards.problem().ifPresent(problem -> details.put("problem", problem));
 add(health, "shards", details);
});
return health.build();
}

/** An informer may have that name. */
private static void add(Health.Builder health, String name, Map<String, Object> details) {
 health.withDetail(Text.firstFree(name, health.build().getDetails().keySet()), details);
}
}
