package io.github.kubeinformer.autoconfigure.actuate;

import io.github.kubeinformer.InformerStatus;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.delivery.Handler;
import io.github.kubeinformer.internal.engine.ClusterSecrets;
import io.github.kubeinformer.internal.engine.Engine;
import io.github.kubeinformer.internal.engine.Inspection;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.informer.InformerSlice;
import io.github.kubeinformer.internal.informer.SharedInformer;
import io.github.kubeinformer.internal.support.Text;
import io.github.kubeinformer.internal.support.Wait;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import org.springframework.boot.health.contributor.Health;
import org.springframework.boot.health.contributor.HealthIndicator;

/**
 * Reports the application as out of service while some informer is not ready. The details describe
 * each informer, and any trouble with clusters or Leases.
 */
final class InformersHealthIndicator implements HealthIndicator {

  private static final int MOST_NAMED = 5;

  private final Engine engine;

  InformersHealthIndicator(Engine engine) {
    this.engine = engine;
  }

  @Override
  public Health health() {
    boolean clustersKnown = engine.clusters().isComplete();
    boolean allReady = clustersKnown;
    Map<String, Object> details = new LinkedHashMap<>();
    for (SharedInformer<?> shared : engine.informers()) {
      boolean ready =
          !shared.holdsReadiness()
              && (clustersKnown || !shared.name().equals(ClusterSecrets.INFORMER));
      allReady &= ready;
      details.put(shared.name(), describe(shared, ready).map());
    }
    // An informer may have one of these names, so each takes the first name that is free.
    others().map().forEach((name, it) -> details.put(Text.firstFree(name, details.keySet()), it));
    return (allReady ? Health.up() : Health.outOfService()).withDetails(details).build();
  }

  private static Fields describe(SharedInformer<?> shared, boolean ready) {
    if (!shared.isFleet()) {
      CachedInformer<?> informer = shared.members().get(0);
      return informer(informer, Optional.of(ready))
          .with(
              "cluster",
              Optional.of(informer.id().cluster()).filter(name -> !name.equals(ObjectId.LOCAL)));
    }
    Fields clusters = new Fields();
    for (CachedInformer<?> member : shared.members()) {
      clusters.with(member.id().cluster(), informer(member, Optional.empty()).map());
    }
    return new Fields()
        .with("ready", ready)
        .with("clusters", clusters.map())
        .withAny("failingHandlers", failingHandlers(shared.whole()))
        .withAny("failingKeys", failingKeys(shared.whole()))
        .withAny("heldBack", heldBack(shared.whole()));
  }

  /** A fleet's member has no readiness of its own. */
  private static Fields informer(CachedInformer<?> informer, Optional<Boolean> ready) {
    InformerStatus status = informer.status();
    Set<ResourceKey> misfits = informer.lifecycle().misfitKeys();
    return new Fields()
        .with("state", status.state().name())
        .with("since", status.since().toString())
        .with("objects", status.objectCount())
        .with("ready", ready)
        .with("problem", status.problem().map(problem -> problem.message() + " " + problem.cure()))
        .with("misfits", Optional.of(misfits.size()).filter(count -> count > 0))
        .withAny(
            "misfitKeys", misfits.stream().limit(MOST_NAMED).map(ResourceKey::toString).toList())
        .with(
            "projectionFailures",
            Optional.of(informer.lifecycle().countProjectionFailures()).filter(count -> count > 0))
        .withAny("failingHandlers", failingHandlers(informer.slice()))
        .withAny("failingKeys", failingKeys(informer.slice()))
        .withAny("heldBack", heldBack(informer.slice()));
  }

  private static List<String> failingHandlers(InformerSlice<?> slice) {
    return slice.handlers().stream()
        .filter(handler -> handler.status().failing() > 0)
        .map(Handler::name)
        .toList();
  }

  private static List<String> failingKeys(InformerSlice<?> slice) {
    return slice.handlers().stream()
        .flatMap(handler -> handler.failingKeys().stream())
        .map(id -> id.key() + (slice.isWholeFleet() ? "@" + id.cluster() : ""))
        .distinct()
        .limit(MOST_NAMED)
        .toList();
  }

  /** Returns the oldest few waits of each handler. */
  private static Map<String, Object> heldBack(InformerSlice<?> slice) {
    Fields reasons = new Fields();
    for (Handler handler : slice.handlers()) {
      reasons.withAny(
          handler.name(),
          handler.waits().stream()
              .sorted(Comparator.comparing(Wait::since).thenComparing(Wait::words))
              .limit(MOST_NAMED)
              .map(Wait::toString)
              .toList());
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
