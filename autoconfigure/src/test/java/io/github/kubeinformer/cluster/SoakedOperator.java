package io.github.kubeinformer.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.ServiceAccount;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.github.kubeinformer.InformerClusters;
import io.github.kubeinformer.InformerFinalizer;
import io.github.kubeinformer.InformerReconciler;
import io.github.kubeinformer.Reconciliation;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.RealCluster;
import io.github.kubeinformer.testing.Relay;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.Waits;
import java.io.IOException;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Optional;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;

/**
 * Three sharded replicas of an operator in two clusters. Each ConfigMap has a finalizer, and a
 * child that joins its value with that of a Secret in the first cluster.
 */
final class SoakedOperator implements AutoCloseable {
  private record Place(RealCluster cluster, String namespace) {}

  final AtomicLong runs = new AtomicLong();

  private final Map<String, Place> places;
  private final Relay toEast;
  private final List<String> settings;
  private final Deque<App> replicas = new ArrayDeque<>();
  private final Set<String> running = ConcurrentHashMap.newKeySet();
  private final List<String> overlaps = new CopyOnWriteArrayList<>();
  private final Random random = new Random(Long.getLong("soak.seed", 1));
  private String shared = "0";

  SoakedOperator(RealCluster local, RealCluster east) throws IOException {
    String own = local.namespace();
    places = Map.of("local", new Place(local, own), "east", new Place(east, east.namespace()));
    toEast = new Relay(east.port());
    settings = new ArrayList<>(local.connection(own));
    east.connection(toEast.port(), "admin", places.get("east").namespace())
        .forEach(
            setting ->
                settings.add(setting.replace("informers.client", "informers.clusters.east")));
    settings.addAll(
        List.of(
            "spring.application.name=soak",
            "informers.watch.secrets=",
            "informers.handlers.longest-retry=5s",
            "informers.watch.configmaps.clusters=local,east",
            "informers.watch.serviceaccounts.clusters=local,east"));
    local.put(Samples.secret(own, "shared", "value", shared));
    IntStream.range(0, 3).forEach(i -> startReplica());
  }

  private void startReplica() {
    App app = new App(settings);
    app.registerBean(Work.class, () -> new Work(app));
    replicas.add(app.with());
  }

  private final class Work {
    private final App app;

    Work(App app) {
      this.app = app;
    }

    @InformerReconciler(sharded = true)
    void reconcile(ConfigMap owner, Reconciliation run) {
      alone(
          owner,
          () -> {
            Secret secret =
                app.<Secret>informer("secrets")
                    .get(places.get("local").namespace(), "shared")
                    .orElseThrow();
            ServiceAccount child = Samples.account(null, owner.getMetadata().getUid());
            child
                .getMetadata()
                .setAnnotations(
                    Map.of("value", owner.getData().get("value") + secret.getData().get("value")));
            run.apply(child);
          });
    }

    @InformerFinalizer("soak.test/child")
    void cleanUp(ConfigMap owner, Reconciliation run) {
      alone(
          owner,
          () ->
              app.getBean(InformerClusters.class)
                  .client(run.cluster())
                  .serviceAccounts()
                  .withName(owner.getMetadata().getUid())
                  .delete());
    }
  }

  private void alone(ConfigMap owner, Runnable work) {
    runs.incrementAndGet();
    String uid = owner.getMetadata().getUid();
    if (!running.add(uid)) {
      overlaps.add(uid);
    }
    try {
      work.run();
    } finally {
      running.remove(uid);
    }
  }

  /** Changes objects in both clusters, and meanwhile replaces a replica or cuts the second off. */
  void churn() {
    int fault = random.nextInt(4);
    toEast.setDown(fault == 0);
    for (int i = 0; i < 40; i++) {
      Place place = places.get(i % 2 == 0 ? "local" : "east");
      Resource<ConfigMap> owner =
          place
              .cluster()
              .admin
              .resource(
                  Samples.configMap(
                      place.namespace(), "o" + random.nextInt(40), "v" + random.nextInt()));
      if (random.nextInt(4) == 0) {
        // Not before it has its finalizer, which the server might then pass over.
        Optional.ofNullable(owner.get())
            .filter(live -> !live.getFinalizers().isEmpty())
            .ifPresent(live -> owner.delete());
      } else {
        owner.forceConflicts().serverSideApply();
      }
      if (i == 20 && fault == 1) {
        replicas.remove().close();
        startReplica();
      } else if (i == 20 && fault == 2) {
        shared = "s" + random.nextInt();
        places
            .get("local")
            .cluster()
            .put(Samples.secret(places.get("local").namespace(), "shared", "value", shared));
      }
    }
  }

  /**
   * Waits until exactly the owners that are not deleted are left, each with its child and no other.
   */
  void awaitConverged() {
    toEast.setDown(false);
    String suffix = Base64.getEncoder().encodeToString(shared.getBytes(UTF_8));
    Waits.within(Duration.ofMinutes(3))
        .pollInterval(Duration.ofMillis(500))
        .untilAsserted(
            () ->
                places
                    .values()
                    .forEach(
                        place -> {
                          KubernetesClient admin = place.cluster().admin;
                          List<ConfigMap> owners =
                              admin.configMaps().inNamespace(place.namespace()).list().getItems();
                          assertThat(owners)
                              .isNotEmpty()
                              .noneMatch(ConfigMap::isMarkedForDeletion)
                              .allMatch(owner -> owner.hasFinalizer("soak.test/child"));
                          assertThat(
                                  admin
                                      .serviceAccounts()
                                      .inNamespace(place.namespace())
                                      .list()
                                      .getItems())
                              .map(
                                  child ->
                                      child.getMetadata().getName()
                                          + child.getMetadata().getAnnotations().get("value"))
                              .containsExactlyInAnyOrderElementsOf(
                                  owners.stream()
                                      .map(
                                          owner ->
                                              owner.getMetadata().getUid()
                                                  + owner.getData().get("value")
                                                  + suffix)
                                      .toList());
                        }));
    assertThat(overlaps).isEmpty();
  }

  int sockets() {
    return toEast.connections();
  }

  @Override
  public void close() throws IOException {
    replicas.forEach(App::close);
    toEast.close();
  }
}
