package io.github.kubeinformer.autoconfigure.actuate;

import io.github.kubeinformer.InformerStatus;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.delivery.Handler;
import io.github.kubeinformer.internal.engine.ClusterSecrets;
import io.github.kubeinformer.internal.engine.Engine;
import io.github.kubeinformer.internal.engine.Inspection;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.informer.InformerSlice;
import io.github.kubeinformer.internal.informer.SharedInformer;
import io.github.kubeinformer.internal.support.Text;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;

/**
 * Out of service while some informer holds readiness. The details describe each informer, and any
 * trouble with clusters or Leases.
 */
final class InformersHealthIndicator implements HealthIndicator {

  private static final int MOST_REASONS = 5;

  private final Engine engine;

  InformersHealthIndicator(Engine engine) {
    this.engine = engine;
  }

  @Override
  public Health health() {
    boolean clustersKnown = engine.clusters().isComplete();
    boolean allReady = clustersKnown;
    Map<String, Object> details = new LinkedHashMap<>();
    for (SharedInformer<?> source : engine.informers()) {
      boolean ready =
          !source.holdsReadiness()
              && (clustersKnown || !source.name().equals(ClusterSecrets.INFORMER));
      allReady &= ready;
      details.put(source.name(), describe(source, ready).map());
    }
    // An informer may have one of these names.
    others().map().forEach((name, it) -> details.put(Text.firstFree(name, details.keySet()), it));
    return (allReady ? Health.up() : Health.outOfService()).withDetails(details).build();
  }

  private static Fields describe(SharedInformer<?> source, boolean ready) {
    if (!source.isFleet()) {
      CachedInformer<?> informer = source.members().get(0);
      return informer(informer, Optional.of(ready))
          .with(
              "cluster",
              Optional.of(informer.id().cluster()).filter(name -> !name.equals(ObjectId.LOCAL)));
    }
    Fields clusters = new Fields();
    for (CachedInformer<?> member : source.members()) {
      clusters.with(member.id().cluster(), informer(member, Optional.empty()).map());
    }
    return new Fields()
        .with("ready", ready)
        .with("clusters", clusters.map())
        .withAny("failingHandlers", failingHandlers(source.whole()))
        .withAny("heldBack", heldBack(source.whole()));
  }

  /** A fleet's member has no readiness of its own. */
  private static Fields informer(CachedInformer<?> informer, Optional<Boolean> ready) {
    InformerStatus status = informer.status();
    return new Fields()
        .with("state", status.state().name())
        .with("since", status.since().toString())
        .with("objects", status.objectCount())
        .with("ready", ready)
        .with("problem", status.problem().map(problem -> problem.message() + " " + problem.cure()))
        .with("misfits", Optional.of(status.misfits().size()).filter(count -> count > 0))
        .withAny("failingHandlers", failingHandlers(informer.slice()))
        .withAny("heldBack", heldBack(informer.slice()));
  }

  private static List<String> failingHandlers(InformerSlice<?> source) {
    return source.handlers().stream()
        .filter(handler -> handler.status().failing() > 0)
        .map(Handler::name)
        .toList();
  }

  /** Returns a few of the reasons, by reconciler. */
  private static Map<String, Object> heldBack(InformerSlice<?> source) {
    Fields reasons = new Fields();
    for (Handler handler : source.handlers()) {
      reasons.withAny(
          handler.name(), handler.heldBack().stream().sorted().limit(MOST_REASONS).toList());
    }
    return reasons.map();
  }

  private Fields others() {
    Inspection inspection = new Inspection(engine);
    return new Fields()
        .withAny("refusedClusters", engine.clusters().refusals())
        .with(
            "lease",
            inspection
                .lease()
                .map(
                    lease ->
                        new Fields()
                            .with("problem", lease.problem())
                            .with("catchingUp", lease.catchingUp())
                            .map())
                .filter(details -> !details.isEmpty()))
        .with("shards", inspection.shards().map(InformersHealthIndicator::shards));
  }

  private static Map<String, Object> shards(Inspection.Shards shards) {
    return new Fields()
        .with("owned", shards.owned())
        .with("unowned", shards.unowned())
        .with("problem", shards.problem())
        .with("catchingUp", shards.catchingUp())
        .map();
  }
}
