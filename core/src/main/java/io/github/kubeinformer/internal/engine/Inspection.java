package io.github.kubeinformer.internal.engine;

import io.github.kubeinformer.internal.client.resource.ResourceName;
import io.github.kubeinformer.internal.client.resource.ResourceType;
import io.github.kubeinformer.internal.client.resource.Scope;
import io.github.kubeinformer.internal.client.resource.Target;
import io.github.kubeinformer.internal.election.Leadership;
import io.github.kubeinformer.internal.election.LeaseSettings;
import io.github.kubeinformer.internal.election.Role;
import io.github.kubeinformer.internal.election.ShardSet;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.reconcile.Reconcilers;
import io.github.kubeinformer.internal.reconcile.write.Rights;
import io.github.kubeinformer.internal.support.Wait;
import io.github.kubeinformer.internal.watch.SharedWatch;
import io.github.kubeinformer.internal.watch.protocol.Condition;
import java.time.Instant;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.LinkedHashSet;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.stream.Stream;

/** Describes the engine's watches, Leases and needed rights, for Actuator. Thread-safe. */
public final class Inspection {

  /** One watch, with the names of the informers that use it. */
  public record Watch(
      Target target,
      List<String> sharedBy,
      Condition condition,
      int objects,
      long storedBytes,
      Optional<Instant> lastContact) {}

  /**
   * A right that an informer, or a reconciler of its objects, needs.
   *
   * @param namespaces where the right is needed; one empty name stands for the whole cluster
   * @param names the objects' names, or empty for all objects
   */
  public record Need(
      String group,
      String plural,
      Set<String> namespaces,
      String fieldSelector,
      Set<String> names,
      List<String> verbs) {}

  private static final List<String> READ = List.of("list", "watch");

  /** The Lease that some handler needs. */
  public record Lease(
      String namespace,
      String name,
      boolean leading,
      Optional<String> problem,
      Optional<String> catchingUp) {}

  /** The shards that some handler needs, and their Leases' namespace and name. */
  public record Shards(
      String namespace,
      String name,
      int count,
      int owned,
      int unowned,
      Optional<String> problem,
      Optional<String> catchingUp) {}

  private final Engine engine;

  public Inspection(Engine engine) {
    this.engine = engine;
  }

  public List<Watch> watches() {
    Map<SharedWatch, Set<String>> users = new LinkedHashMap<>();
    for (CachedInformer<?> informer : engine.caches()) {
      for (SharedWatch watch : informer.lifecycle().watches()) {
        users.computeIfAbsent(watch, none -> new LinkedHashSet<>()).add(informer.id().name());
      }
    }
    List<Watch> watches = new ArrayList<>();
    users.forEach(
        (watch, names) ->
            watches.add(
                new Watch(
                    watch.target(),
                    List.copyOf(names),
                    watch.condition(),
                    watch.store().size(),
                    watch.store().bytes(),
                    watch.lastContact())));
    return watches;
  }

  public Optional<Lease> lease() {
    Leadership leadership = engine.leadership(Role.LEADER);
    return leadership.isClaimed()
        ? Optional.of(
            new Lease(
                leadership.settings().namespace(),
                leadership.settings().name(),
                leadership.isLeading(),
                leadership.problem(),
                leadership.catchingUp().map(Wait::toString)))
        : Optional.empty();
  }

  public Optional<Shards> shards() {
    Leadership shards = engine.leadership(Role.SHARDS);
    LeaseSettings settings = shards.settings();
    return shards.isClaimed()
        ? Optional.of(
            new Shards(
                settings.namespace(),
                settings.name(),
                settings.shards(),
                shards.share().map(ShardSet::size).orElse(0),
                shards.unowned(),
                shards.problem(),
                shards.catchingUp().map(Wait::toString)))
        : Optional.empty();
  }

  /** Returns the rights that are known to be needed in one cluster. */
  public List<Need> needs(String cluster) {
    List<CachedInformer<?>> there = engine.cachesIn(cluster);
    Stream<Need> ofReconcilers =
        engine.caches().stream()
            .flatMap(
                informer ->
                    Reconcilers.rightsOf(informer)
                        .filter(
                            right ->
                                right.inAnyCluster() || informer.id().cluster().equals(cluster)))
            .distinct()
            .flatMap(
                right ->
                    engine
                        .find(right.informer())
                        .flatMap(informer -> informer.member(cluster))
                        .map(on -> need(on, right.subresource(), right.verbs()))
                        .stream());
    return Stream.concat(there.stream().flatMap(this::needsOf), ofReconcilers).toList();
  }

  /**
   * Returns all rights that some run could come to need in one cluster, or none if there is no
   * reconciler.
   */
  public List<Need> possibleNeeds(String cluster) {
    return engine.caches().stream().noneMatch(Reconcilers::hasAny)
        ? List.of()
        : engine.cachesIn(cluster).stream()
            .flatMap(
                informer ->
                    Rights.possibleOn(informer)
                        .map(right -> need(informer, right.subresource(), right.verbs())))
            .toList();
  }

  private Stream<Need> needsOf(CachedInformer<?> informer) {
    Need own = need(informer, "", READ);
    return scopeOf(informer) instanceof Scope.Selected
        ? Stream.of(own, new Need("", "namespaces", Set.of(""), "", Set.of(), READ))
        : Stream.of(own);
  }

  private static Scope scopeOf(CachedInformer<?> informer) {
    ResourceType type = informer.cache().type();
    return type == null || type.namespaced()
        ? informer.definition().coverage().scope()
        : new Scope.All();
  }

  private Need need(CachedInformer<?> informer, String subresource, List<String> verbs) {
    ResourceType type = informer.cache().type();
    ResourceName name = informer.definition().resource().name();
    // Until a resource is served, its plural and scope can only be guessed.
    String plural = type != null ? type.plural() : name.likelyPlural();
    Scope scope = scopeOf(informer);
    Set<String> namespaces =
        scope instanceof Scope.Fixed fixed
            ? fixed.namespaces()
            : Set.of(scope instanceof Scope.Own ? informer.cluster().ownNamespace() : "");
    if (subresource.equals(Rights.EVENTS)) {
      // Kubernetes keeps the Events about cluster-scoped objects in the default namespace.
      return new Need(
          "",
          "events",
          type == null || type.namespaced() ? namespaces : Set.of("default"),
          "",
          Set.of(),
          verbs);
    }
    return new Need(
        type != null ? type.group() : name.group(),
        subresource.isEmpty() ? plural : plural + "/" + subresource,
        namespaces,
        informer.definition().filter().fieldSelector(),
        informer.definition().filter().names(),
        verbs);
  }
}
