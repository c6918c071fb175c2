package io.github.kubeinformer.autoconfigure.actuate;

import io.github.kubeinformer.HandlerStatus;
import io.github.kubeinformer.InformerProblem;
import io.github.kubeinformer.InformerStatus;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.engine.Engine;
import io.github.kubeinformer.internal.engine.Inspection;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.informer.Fleet;
import io.github.kubeinformer.internal.informer.Source;
import io.github.kubeinformer.internal.reconcile.Explanation;
import io.github.kubeinformer.internal.reconcile.Reconcilers;
import io.github.kubeinformer.internal.resource.ObjectId;
import io.github.kubeinformer.internal.resource.Placement;
import io.github.kubeinformer.internal.resource.Target;
import io.github.kubeinformer.internal.subscription.Handler;
import java.time.Duration;
import java.time.Instant;
import java.util.ArrayList;
import java.util.Collection;
import java.util.Comparator;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.function.Function;
import org.jspecify.annotations.Nullable;
import org.springframework.boot.actuate.endpoint.Access;
import org.springframework.boot.actuate.endpoint.annotation.Endpoint;
import org.springframework.boot.actuate.endpoint.annotation.ReadOperation;
import org.springframework.boot.actuate.endpoint.annotation.Selector;
import org.springframework.boot.actuate.endpoint.web.annotation.EndpointWebExtension;
import org.springframework.util.StringUtils;

/** Describes the informers, their watches and their handlers. It shows keys, but never content. */
@Endpoint(id = "informers", defaultAccess = Access.READ_ONLY)
final class InformersEndpoint {

  private static final int MOST_KEYS = 20;
  private static final int MOST_DEPENDENCIES = 100;

  private final Engine engine;
  private final Inspection inspection;
  private final Rbac rbac;

  InformersEndpoint(Engine engine, Rbac rbac) {
    this.engine = engine;
    this.inspection = new Inspection(engine);
    this.rbac = rbac;
  }

  @ReadOperation
  public Map<String, Object> describe() {
    return new Fields()
        .with("informers", engine.informers().stream().map(this::informer).toList())
        .with("watches", inspection.watches().stream().map(this::watch).toList())
        .with(
            "fleets",
            unlessEmpty(
                engine.sources().stream()
                    .filter(Fleet.class::isInstance)
                    .map(InformersEndpoint::fleet)
                    .toList()))
        .with(
            "clusters",
            Optional.of(engine.clusters().names())
                .filter(names -> names.size() > 1 || engine.spansClusters()))
        .with(
            "refusedClusters",
            Optional.of(engine.clusters().refusals()).filter(refusals -> !refusals.isEmpty()))
        .with(
            "lease",
            inspection
                .lease()
                .map(
                    lease ->
                        new Fields()
                            .with("namespace", lease.namespace())
                            .with("name", lease.name())
                            .with("leading", lease.leading())
                            .with("error", lease.problem())
                            .map()))
        .with(
            "shards",
            inspection
                .shards()
                .map(
                    shards ->
                        new Fields()
                            .with("count", shards.count())
                            .with("owned", shards.owned())
                            .with("unowned", shards.unowned())
                            .with("error", shards.problem())
                            .map()))
        .map();
  }

  @ReadOperation(produces = {"application/yaml;charset=UTF-8", "text/plain;charset=UTF-8"})
  public @Nullable String rbac(@Selector String part, @Nullable String serviceAccount) {
    return rbacIn(part, serviceAccount, null);
  }

  private @Nullable String rbacIn(
      String part, @Nullable String serviceAccount, @Nullable String cluster) {
    return part.equals("rbac")
        ? rbac.yaml(serviceAccount, StringUtils.hasText(cluster) ? cluster.strip() : ObjectId.LOCAL)
        : null;
  }

  /** Adds a parameter over HTTP alone, since a JMX client must name all of an operation's. */
  @EndpointWebExtension(endpoint = InformersEndpoint.class)
  record Web(InformersEndpoint endpoint) {
    @ReadOperation(produces = {"application/yaml;charset=UTF-8", "text/plain;charset=UTF-8"})
    public @Nullable String rbac(
        @Selector String part, @Nullable String serviceAccount, @Nullable String cluster) {
      return endpoint.rbacIn(part, serviceAccount, cluster);
    }
  }

  /** Explains a cluster-scoped object. */
  @ReadOperation
  public @Nullable Map<String, Object> explain(
      @Selector String informer, @Selector String name, @Nullable String cluster) {
    return explainIn(informer, "", name, cluster);
  }

  /** Says what each reconciler of an informer last did with one object, and why. */
  @ReadOperation
  public @Nullable Map<String, Object> explainIn(
      @Selector String informer,
      @Selector String namespace,
      @Selector String name,
      @Nullable String cluster) {
    List<Map<String, Object>> explained = new ArrayList<>();
    for (Source<?> source : engine.find(informer).stream().flatMap(Source::withMembers).toList()) {
      String usual =
          source.definition().placement() instanceof Placement.One one
              ? one.cluster()
              : ObjectId.LOCAL;
      ObjectId id =
          new ObjectId(
              StringUtils.hasText(cluster) ? cluster.strip() : usual,
              new ResourceKey(namespace, name));
      Reconcilers.running(source)
          .forEach(
              (reconciler, delivery) ->
                  delivery
                      .explain(id)
                      .ifPresent(last -> explained.add(reconciler(reconciler, last))));
    }
    return explained.isEmpty() ? null : Map.of("reconcilers", explained);
  }

  private static Map<String, Object> reconciler(String name, Explanation last) {
    return new Fields()
        .with("name", name)
        .with("cause", last.cause())
        .with("outcome", last.outcome())
        .with("dependsOn", last.dependsOn().stream().limit(MOST_DEPENDENCIES).toList())
        .with("next", last.next())
        .map();
  }

  private Map<String, Object> informer(CachedInformer<?> informer) {
    InformerStatus status = informer.status();
    return new Fields()
        .with("name", status.name())
        .with("cluster", shown(status.cluster()))
        .with("state", status.state().name())
        .with("since", status.since().toString())
        .with("objects", status.objectCount())
        .with("problems", status.problems().stream().map(InformersEndpoint::problem).toList())
        .with("misfits", status.misfits().size())
        .with("misfitKeys", some(status.misfits().keySet()))
        .with("handlers", handlers(informer, id -> id.key().toString()))
        .map();
  }

  private static Map<String, Object> fleet(Source<?> fleet) {
    return new Fields()
        .with("name", fleet.name())
        .with("clusters", fleet.members().stream().map(member -> member.id().cluster()).toList())
        .with("handlers", handlers(fleet, id -> id.key() + "@" + id.cluster()))
        .map();
  }

  private static List<Map<String, Object>> handlers(
      Source<?> source, Function<ObjectId, String> wording) {
    return source.handlers().list().stream().map(handler -> handler(handler, wording)).toList();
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
        .with(
            "problem",
            Optional.ofNullable(watch.condition().problem()).map(InformersEndpoint::problem))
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

  private static Optional<List<?>> unlessEmpty(List<?> items) {
    return items.isEmpty() ? Optional.empty() : Optional.of(items);
  }

  private static List<String> some(Collection<ResourceKey> keys) {
    return keys.stream().sorted().limit(MOST_KEYS).map(ResourceKey::toString).toList();
  }

  /** Plain maps, so that the application's own JSON settings cannot rename a field. */
  private record Fields(Map<String, Object> map) {

    Fields() {
      this(new LinkedHashMap<>());
    }

    /** An empty optional is left out. */
    Fields with(String name, Object value) {
      (value instanceof Optional<?> optional ? optional : Optional.of(value))
          .ifPresent(present -> map.put(name, present));
      return this;
    }
  }
}
