package io.github.kubeinformer.test;

import io.github.kubeinformer.InformerState;
import io.github.kubeinformer.InformerStatus;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.client.resource.LabelSelector;
import io.github.kubeinformer.internal.client.resource.ObjectId;
import io.github.kubeinformer.internal.client.resource.ResourceName;
import io.github.kubeinformer.internal.client.resource.ResourceType;
import io.github.kubeinformer.internal.client.resource.Scope;
import io.github.kubeinformer.internal.client.resource.Target;
import io.github.kubeinformer.internal.delivery.Handler;
import io.github.kubeinformer.internal.delivery.queue.HandlerStats;
import io.github.kubeinformer.internal.election.Leadership;
import io.github.kubeinformer.internal.election.Role;
import io.github.kubeinformer.internal.election.ShardClaim;
import io.github.kubeinformer.internal.engine.Engine;
import io.github.kubeinformer.internal.informer.CachedInformer;
import io.github.kubeinformer.internal.informer.SharedInformer;
import io.github.kubeinformer.internal.reconcile.Explanation;
import io.github.kubeinformer.internal.reconcile.ReconcileDelivery;
import io.github.kubeinformer.internal.reconcile.Reconcilers;
import io.github.kubeinformer.internal.requests.ApiCall;
import io.github.kubeinformer.internal.requests.ApiPath;
import io.github.kubeinformer.internal.support.Text;
import io.github.kubeinformer.internal.watch.SharedWatch;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.TreeMap;
import java.util.function.BiFunction;
import java.util.function.Predicate;
import java.util.stream.Collectors;
import java.util.stream.Stream;

/** Lets a test harness that knows the API server's state bring the engine to rest. Thread-safe. */
final class TestControls {
  private final Engine engine;

  TestControls(Engine engine) {
    this.engine = engine;
  }

  /** Starts each handler afresh, with no retries, a new resync period and a new log budget. */
  void restartHandlers() {
    engine.informers().forEach(source -> source.handlers().restart());
  }

  /** Says that nothing is left to do, so that the next change is not taken for a run's echo. */
  void noteRest() {
    for (SharedInformer<?> informer : engine.informers()) {
      Reconcilers.running(informer.handlers().list()).values().forEach(ReconcileDelivery::noteRest);
    }
  }

  /**
   * Tells whether a call has failed or was not ready, and waits for its next try. Call it at rest.
   */
  boolean awaitsRetry() {
    return handlers().stream().anyMatch(handler -> handler.status().backlog() > 0)
        || Reconcilers.running(handlers()).values().stream()
            .anyMatch(ReconcileDelivery::awaitsRetry);
  }

  /** Lets the objects that are being slowed go on. Returns each with the cause of its last run. */
  Map<String, String> releaseLoops() {
    return causes((informer, reconciler) -> reconciler.releaseLoops().stream());
  }

  /** Returns each object of each reconciler with the cause of its last run. */
  Map<String, String> lastCauses() {
    return causes(
        (informer, reconciler) ->
            informer.members().stream()
                .flatMap(member -> member.lifecycle().watches().stream())
                .flatMap(
                    watch ->
                        watch.store().snapshot().stream()
                            .map(object -> new ObjectId(watch.target().cluster(), object.key()))));
  }

  /** Names each handler that is in the middle of a call. */
  List<String> running() {
    return handlers().stream()
        .filter(handler -> handler.status().longestRunningCall().isPresent())
        .map(handler -> handler.title() + " is running.")
        .toList();
  }

  /** Returns how many events each handler has given up. */
  Map<String, Long> givenUp() {
    return handlers().stream()
        .map(Handler::stats)
        .collect(Collectors.toMap(HandlerStats::handler, HandlerStats::givenUp, Long::sum));
  }

  /** Says what has not yet caught up with the server, and cuts its waits before requests short. */
  List<String> hurryLagging(
      String cluster, Predicate<SharedWatch> caughtUp, Predicate<ResourceName> served) {
    List<String> lagging = new ArrayList<>();
    for (CachedInformer<?> informer : engine.cachesIn(cluster)) {
      InformerStatus status = informer.status();
      boolean current =
          served.test(informer.definition().resource().name())
              ? status.state() == InformerState.SYNCED
                  && informer.lifecycle().watches().stream().allMatch(caughtUp)
              : status.state() == InformerState.ABSENT;
      if (!current) {
        informer.lifecycle().hurry();
        lagging.add(
            informer
                + " is "
                + status.state()
                + " and behind the cluster."
                + status.problem().map(problem -> " " + problem).orElse(""));
      }
    }
    return lagging;
  }

  /** Returns the names of the informers whose resource and label selector an object fits. */
  List<String> informersOf(String cluster, ResourceType type, Map<String, String> labels) {
    return engine.cachesIn(cluster).stream()
        .filter(informer -> informer.definition().resource().name().matches(type))
        .filter(
            informer ->
                LabelSelector.parse(informer.definition().filter().labelSelector()).matches(labels))
        .map(informer -> informer.id().name())
        .toList();
  }

  /** Returns what an informer watches in a cluster, but for its namespaces. */
  List<Target> targetsOf(String informer, String cluster) {
    return engine.find(informer).flatMap(it -> it.member(cluster)).stream()
        .flatMap(it -> it.lifecycle().watchesOfObjects().stream())
        .map(SharedWatch::target)
        .toList();
  }

  /**
   * Tells whether a request is one of the two lists that the engine tries, and finds another way
   * for if it is refused.
   */
  boolean canDoWithout(ApiCall call) {
    ApiPath path = call.path();
    boolean looksForShards =
        call.parameters().getOrDefault("labelSelector", "").startsWith(ShardClaim.LABEL + "=")
            && !engine.leadership(Role.SHARDS).isClaimed();
    boolean triesAllNamespaces =
        path.namespace().isEmpty()
            && String.valueOf(call.request().header("Accept")).contains("PartialObjectMetadataList")
            && engine.cachesIn(call.cluster()).stream()
                .anyMatch(
                    informer ->
                        informer.definition().coverage().scope() instanceof Scope.Selected
                            && Optional.ofNullable(informer.cache().type())
                                .filter(type -> type.toString().equals(path.resource()))
                                .isPresent());
    return call.verb().equals("list") && (looksForShards || triesAllNamespaces);
  }

  /** Says what the application stands for, and does not hold yet. */
  List<String> standing() {
    return leaderships().anyMatch(Leadership::isStanding)
        ? List.of("The application does not hold its Lease.")
        : List.of();
  }

  /** Returns the Leases that the application needs to keep. */
  List<ResourceKey> leases() {
    return leaderships().filter(Leadership::isClaimed).map(Leadership::lease).toList();
  }

  private Stream<Leadership> leaderships() {
    return Stream.of(Role.values()).map(engine::leadership);
  }

  List<CachedInformer<?>> caches() {
    return engine.caches();
  }

  List<Handler> handlers() {
    return engine.informers().stream()
        .flatMap(source -> source.handlers().list().stream())
        .toList();
  }

  private Map<String, String> causes(
      BiFunction<SharedInformer<?>, ReconcileDelivery<?>, Stream<ObjectId>> objects) {
    Map<String, String> causes = new TreeMap<>();
    for (SharedInformer<?> informer : engine.informers()) {
      for (Map.Entry<Handler, ReconcileDelivery<?>> each :
          Reconcilers.running(informer.handlers().list()).entrySet()) {
        for (ObjectId id : objects.apply(informer, each.getValue()).toList()) {
          String who = "Reconciler " + Text.quoted(each.getKey().name()) + " of " + id;
          each.getValue()
              .explain(id)
              .flatMap(Explanation::cause)
              .ifPresent(cause -> causes.put(who, cause));
        }
      }
    }
    return causes;
  }
}
