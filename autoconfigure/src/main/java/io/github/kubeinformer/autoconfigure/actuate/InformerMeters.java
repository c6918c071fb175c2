package io.github.kubeinformer.autoconfigure.actuate;

import static java.util.Objects.requireNonNull;

import io.github.kubeinformer.internal.delivery.Handler;
import io.github.kubeinformer.internal.election.Role;
import io.github.kubeinformer.internal.engine.Engine;
import io.github.kubeinformer.internal.engine.Inspection;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.informer.SharedInformer;
import io.micrometer.core.instrument.Meter;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.core.instrument.Tags;
import java.util.HashMap;
import java.util.HashSet;
import java.util.List;
import java.util.Map;
import java.util.Set;
import java.util.function.Supplier;

/**
 * Keeps a registry's meters in step with the informers, handlers and Leases that exist. Confined to
 * the engine's serial calls of {@link #reconcile}.
 */
final class InformerMeters {

  /** Not "cluster", which applications and Prometheus use for the cluster that a pod runs in. */
  static final String CLUSTER = "watched.cluster";

  private final Engine engine;
  private final MeterRegistry registry;
  private final MeterCatalog catalog;
  private final CallMeters calls;

  /** By informer's name, and then by the informer or handler that they describe. */
  private final Map<String, Map<Object, List<Meter>>> ofInformers = new HashMap<>();

  /** By what the Lease is for. */
  private final Map<Object, List<Meter>> ofLeases = new HashMap<>();

  private InformerMeters(Engine engine, MeterRegistry registry) {
    this.engine = engine;
    this.registry = registry;
    this.catalog = new MeterCatalog(registry);
    this.calls = CallMeters.of(registry);
  }

  static void bind(Engine engine, MeterRegistry registry) {
    InformerMeters meters = new InformerMeters(engine, registry);
    if (engine.spansClusters()) {
      meters.catalog.ofClusters(engine.clusters());
    }
    // A bean may have asked for a Lease already, in an application with no informer to follow.
    meters.reconcileLeases();
    engine.follow(meters::reconcile);
  }

  private void reconcile(String name) {
    // Before the handlers are listed, or one that came in between would lose its first calls.
    List<Meter> ofCalls = calls.ofInformer(name);
    Map<Object, Supplier<List<Meter>>> wanted = new HashMap<>();
    Set<Tags> handlers = new HashSet<>();
    for (SharedInformer<?> informer : engine.find(name).stream().toList()) {
      for (CachedInformer<?> member : informer.members()) {
        wanted.put(member, () -> catalog.ofInformer(member, tags(name, member.id().cluster())));
      }
      for (Handler handler : informer.handlers().list()) {
        Tags its = tags(name, handler.target().cluster()).and("handler", handler.name());
        wanted.put(handler, () -> catalog.ofHandler(handler, its));
        handlers.add(its);
      }
    }
    keepOnly(wanted, ofInformers.computeIfAbsent(name, none -> new HashMap<>()));
    ofCalls.stream()
        .filter(meter -> !handlers.contains(handlerOf(meter.getId(), name)))
        .forEach(registry::remove);
    if (wanted.isEmpty()) {
      ofInformers.remove(name);
    }
    reconcileLeases();
  }

  private void reconcileLeases() {
    Inspection inspection = new Inspection(engine);
    Map<Object, Supplier<List<Meter>>> wanted = new HashMap<>();
    inspection
        .lease()
        .ifPresent(
            lease -> wanted.put(Role.LEADER, () -> catalog.ofLeader(lease.name(), inspection)));
    inspection
        .shards()
        .ifPresent(
            shards -> wanted.put(Role.SHARDS, () -> catalog.ofShards(shards.name(), inspection)));
    keepOnly(wanted, ofLeases);
  }

  /** Both maps are by what the meters describe. */
  private void keepOnly(
      Map<Object, Supplier<List<Meter>>> wanted, Map<Object, List<Meter>> present) {
    // Removals come first, because a newcomer may have the name of one that has gone.
    for (Object owner : List.copyOf(present.keySet())) {
      if (!wanted.containsKey(owner)) {
        requireNonNull(present.remove(owner)).forEach(registry::remove);
      }
    }
    wanted.forEach((owner, make) -> present.computeIfAbsent(owner, none -> make.get()));
  }

  private Tags handlerOf(Meter.Id ofCalls, String informer) {
    return tags(informer, String.valueOf(ofCalls.getTag(CLUSTER)))
        .and("handler", String.valueOf(ofCalls.getTag("handler")));
  }

  /** Prometheus needs the same keys on all meters of one name. */
  private Tags tags(String informer, String cluster) {
    return engine.spansClusters()
        ? Tags.of("informer", informer, CLUSTER, cluster)
        : Tags.of("informer", informer);
  }
}
