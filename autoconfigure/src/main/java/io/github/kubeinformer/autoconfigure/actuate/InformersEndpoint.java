package io.github.kubeinformer.autoconfigure.actuate;

import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.client.resource.Placement;
import io.github.kubeinformer.internal.derived.Derivations;
import io.github.kubeinformer.internal.derived.ViewExplanation;
import io.github.kubeinformer.internal.engine.Engine;
import io.github.kubeinformer.internal.informer.SharedInformer;
import io.github.kubeinformer.internal.reconcile.Explanation;
import io.github.kubeinformer.internal.reconcile.Reconcilers;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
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

  private static final int MOST_ITEMS = 100;

  private final Engine engine;
  private final Rbac rbac;

  InformersEndpoint(Engine engine, Rbac rbac) {
    this.engine = engine;
    this.rbac = rbac;
  }

  @ReadOperation
  public Map<String, Object> describe() {
    return new Overview(engine).describe();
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

  /**
   * Says what each reconciler and derived view of an informer last did with one object, and why.
   */
  @ReadOperation
  public @Nullable Map<String, Object> explainIn(
      @Selector String informer,
      @Selector String namespace,
      @Selector String name,
      @Nullable String cluster) {
    List<Map<String, Object>> explained = new ArrayList<>();
    List<Map<String, Object>> views = new ArrayList<>();
    for (SharedInformer<?> shared : engine.find(informer).stream().toList()) {
      String usual =
          shared.definition().placement() instanceof Placement.One one
              ? one.cluster()
              : ObjectId.LOCAL;
      ObjectId id =
          new ObjectId(
              StringUtils.hasText(cluster) ? cluster.strip() : usual,
              new ResourceKey(namespace, name));
      Reconcilers.explain(shared, id)
          .forEach((reconciler, last) -> explained.add(reconciler(reconciler.name(), last)));
      Derivations.explain(shared, id).forEach(view -> views.add(view(view)));
    }
    return explained.isEmpty() && views.isEmpty()
        ? null
        : new Fields().withAny("reconcilers", explained).withAny("views", views).map();
  }

  private static Map<String, Object> view(ViewExplanation made) {
    Fields lost = new Fields();
    made.lost().entrySet().stream()
        .limit(MOST_ITEMS)
        .forEach(key -> lost.with(key.getKey(), key.getValue()));
    return new Fields()
        .with("name", made.view())
        .with("outcome", made.outcome())
        .with("dependsOn", made.dependsOn().stream().limit(MOST_ITEMS).toList())
        .with("keys", made.keys().stream().limit(MOST_ITEMS).toList())
        .with("wonByOthers", lost.map())
        .map();
  }

  private static Map<String, Object> reconciler(String name, Explanation last) {
    return new Fields()
        .with("name", name)
        .with("cause", last.cause())
        .with("outcome", last.outcome())
        .with("dependsOn", last.dependsOn().stream().limit(MOST_ITEMS).toList())
        .with("next", last.next())
        .map();
  }
}
