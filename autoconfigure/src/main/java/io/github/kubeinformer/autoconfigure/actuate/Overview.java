package io.github.kubeinformer.autoconfigure.actuate;

import io.github.kubeinformer.HandlerStatus;
import io.github.kubeinformer.InformerProblem;
import io.github.kubeinformer.InformerStatus;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.client.resource.Target;
import io.github.kubeinformer.internal.delivery.Handler;
import io.github.kubeinformer.internal.engine.Engine;
import io.github.kubeinformer.internal.engine.Inspection;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.informer.InformerSlice;
import io.github.kubeinformer.internal.informer.SharedInformer;
import java.time.Duration;
import java.time.Instant;
import java.util.Collection;
import java.util.Comparator;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.function.Function;

/** What the endpoint's root shows: the informers, their handlers, watches, clusters and Leases. */
record Overview(Engine engine) {

  private static final int MOST_KEYS = 20;

  Map<String, Object> describe() {
    Inspection inspection = new Inspection(engine);
    return new Fields()
        .with("informers", engine.caches().stream().map(this::informer).toList())
        .with("watches", inspection.watches().stream().map(this::watch).toList())
        .withAny(
            "fleets",
            engine.informers().stream()
                .filter(SharedInformer::isFleet)
                .map(Overview::fleet)
                .toList())
        .with(
            "clusters",
            Optional.of(engine.clusters().names())
                .filter(names -> names.size() > 1 || engine.spansClusters()))
        .withAny("refusedClusters", engine.clusters().refusals())
        .with("lease", inspection.lease().map(Overview::lease))
        .with("shards", inspection.shards().map(Overview::shards))
        .map();
  }

  private Map<String, Object> informer(CachedInformer<?> informer) {
    InformerStatus status = informer.status();
    Set<ResourceKey> misfits = informer.lifecycle().misfitKeys();
    return new Fields()
        .with("name", status.name())
        .with("cluster", shown(status.cluster()))
        .with("state", status.state().name())
        .with("since", status.since().toString())
        .with("objects", status.objectCount())
        .with("problems", status.problems().stream().map(Overview::problem).toList())
        .with("misfits", misfits.size())
        .with("misfitKeys", some(misfits))
        .with("projectionFailures", status.projectionFailures().size())
        .with("projectionFailureKeys", some(status.projectionFailures().keySet()))
        .with("handlers", handlers(informer.slice(), id -> id.key().toString()))
        .map();
  }

  private static Map<String, Object> fleet(SharedInformer<?> fleet) {
    return new Fields()
        .with("name", fleet.name())
        .with("clusters", fleet.members().stream().map(member -> member.id().cluster()).toList())
        .with("handlers", handlers(fleet.whole(), id -> id.key() + "@" + id.cluster()))
        .map();
  }

  private static List<Map<String, Object>> handlers(
      InformerSlice<?> slice, Function<ObjectId, String> wording) {
    return slice.handlers().stream().map(handler -> handler(handler, wording)).toList();
  }

  private static Map<String, Object> handler(Handler handler, Function<ObjectId, String> wording) {
    HandlerStatus status = handler.status();
    return new Fields()
        .with("name", status.name())
        .with("backlog", status.backlog())
        .with("failing", status.failing())
        .with(
            "failingKeys",
            handler.failingKeys().stream()
                .sorted(Comparator.comparing(ObjectId::key))
                .limit(MOST_KEYS)
                .map(wording)
                .toList())
        .with("givenUp", status.givenUp())
        .with("overflowing", status.overflowing())
        .with("longestRunningCall", status.longestRunningCall().map(Duration::toString))
        .map();
  }

  private Map<String, Object> watch(Inspection.Watch watch) {
    Target target = watch.target();
    return new Fields()
        .with("cluster", shown(target.cluster()))
        .with("resource", target.type().name().toString())
        .with("namespace", target.namespace())
        .with("labelSelector", target.labelSelector())
        .with("fieldSelector", target.fieldSelector())
        .with("metadataOnly", target.content().isMetadataOnly())
        .with("keepManagedFields", target.content().hasManagedFields())
        .with("sharedBy", watch.sharedBy())
        .with("state", watch.condition().state().name())
        .with("objects", watch.objects())
        .with("storedBytes", watch.storedBytes())
        .with("lastContact", watch.lastContact().map(Instant::toString))
        .with("problem", Optional.ofNullable(watch.condition().problem()).map(Overview::problem))
        .map();
  }

  private static Map<String, Object> lease(Inspection.Lease lease) {
    return new Fields()
        .with("namespace", lease.namespace())
        .with("name", lease.name())
        .with("leading", lease.leading())
        .with("error", lease.problem())
        .map();
  }

  private static Map<String, Object> shards(Inspection.Shards shards) {
    return new Fields()
        .with("count", shards.count())
        .with("owned", shards.owned())
        .with("unowned", shards.unowned())
        .with("error", shards.problem())
        .map();
  }

  private static Map<String, Object> problem(InformerProblem problem) {
    return new Fields()
        .with("stage", problem.stage().name())
        .with("message", problem.message())
        .with("cure", problem.cure())
        .with("since", problem.since().toString())
        .map();
  }

  private Optional<String> shown(String cluster) {
    return Optional.of(cluster)
        .filter(name -> engine.spansClusters() || !name.equals(ObjectId.LOCAL));
  }

  private static List<String> some(Collection<ResourceKey> keys) {
    return keys.stream().sorted().limit(MOST_KEYS).map(ResourceKey::toString).toList();
  }
}
