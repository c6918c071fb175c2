package io.github.kubeinformer.cluster;

import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.Secret;
import io.fabric8.kubernetes.api.model.ServiceAccount;
import io.github.kubeinformer.InformerFinalizer;
import io.github.kubeinformer.InformerReconciler;
import io.github.kubeinformer.Reconciliation;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.RealCluster;
import io.github.kubeinformer.testing.Relay;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.Waits;
import java.io.IOException;
import java.net.URI;
import java.time.Duration;
import java.util.ArrayDeque;
import java.util.ArrayList;
import java.util.Base64;
import java.util.Deque;
import java.util.List;
import java.util.Map;
import java.util.Random;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.concurrent.atomic.AtomicLong;
import java.util.stream.IntStream;
import java.util.stream.Stream;

/**
 * Three sharded replicas of an operator in two clusters. Each ConfigMap has a finalizer and three
 * children: one that joins its value with that of a Secret in the first cluster, one that is named
 * after its value and pruned when that changes, and a copy in the other cluster.
 */
final class SoakedOperator implements AutoCloseable {
  final AtomicLong runs = new AtomicLong();

  private final SoakedPlace local;
  private final SoakedPlace east;
  private final Relay toEast;
  private final List<String> settings;
  private final Deque<App> replicas = new ArrayDeque<>();
  private final Set<String> running = ConcurrentHashMap.newKeySet();
  private final List<String> overlaps = new CopyOnWriteArrayList<>();
  private final Random random = new Random(Long.getLong("soak.seed", 1));
  private String shared = "0";

  SoakedOperator(RealCluster localCluster, RealCluster eastCluster) throws Exception {
    local = new SoakedPlace(localCluster);
    east = new SoakedPlace(eastCluster);
    toEast = new Relay(URI.create(east.gateway.url()).getPort());
    settings = new ArrayList<>(local.gateway.connection(local.namespace));
    settings.addAll(
        List.of(
            "informers.clusters.east.master-url=http://127.0.0.1:" + toEast.port(),
            "informers.clusters.east.namespace=" + east.namespace,
            "spring.application.name=soak",
            "informers.watch.secrets=",
            "informers.handlers.longest-retry=5s",
            "informers.watch.configmaps.clusters=local,east",
            "informers.watch.serviceaccounts.clusters=local,east"));
    localCluster.put(Samples.secret(local.namespace, "shared", "value", shared));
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
                app.<Secret>informer("secrets").get(local.namespace, "shared").orElseThrow();
            ownChildren(owner, secret.getData().get("value")).forEach(run::apply);
            run.applyIn(otherThan(run), copy(owner, run.cluster().equals("east") ? local : east));
            run.prune(ServiceAccount.class);
          });
    }

    @InformerFinalizer("soak.test/child")
    void cleanUp(ConfigMap owner, Reconciliation run) {
      alone(owner, () -> run.pruneIn(otherThan(run), ServiceAccount.class));
    }

    private static String otherThan(Reconciliation run) {
      return run.cluster().equals("east") ? "local" : "east";
    }
  }

  private static Stream<ServiceAccount> ownChildren(ConfigMap owner, String sharedValue) {
    String value = owner.getData().get("value");
    return Stream.of(
        child(null, owner.getMetadata().getName(), value + sharedValue),
        child(null, owner.getMetadata().getName() + "-" + value, ""));
  }

  private static ServiceAccount copy(ConfigMap owner, SoakedPlace in) {
    return child(
        in.namespace, owner.getMetadata().getName() + "-copy", owner.getData().get("value"));
  }

  private static ServiceAccount child(String namespace, String name, String value) {
    ServiceAccount child = Samples.account(namespace, name);
    child.getMetadata().setAnnotations(Map.of("value", value));
    return child;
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

  /**
   * Changes objects in both clusters, and meanwhile replaces a replica or cuts the second cluster
   * off. In each cluster, the watches of one resource are late until the next call.
   */
  void churn() {
    int fault = random.nextInt(4);
    toEast.setDown(fault == 0);
    for (SoakedPlace place : List.of(local, east)) {
      place.gateway.requests.clear();
      place.gateway.delayWatches(
          List.of("serviceaccounts", "configmaps", "secrets").get(random.nextInt(3)));
      place.collectGarbage();
      place.plantLookalikes(random);
    }
    for (int i = 0; i < 40; i++) {
      (i % 2 == 0 ? local : east).changeAnOwner(random);
      if (i == 20 && fault == 1) {
        replicas.remove().close();
        startReplica();
      } else if (i == 20 && fault == 2) {
        shared = "s" + random.nextInt();
        local.cluster.put(Samples.secret(local.namespace, "shared", "value", shared));
      }
    }
  }

  /** Waits until only the owners that are not deleted are left, with their children and no more. */
  void awaitConverged() {
    toEast.setDown(false);
    Stream.of(local, east).forEach(place -> place.gateway.heal());
    Waits.within(Duration.ofMinutes(3))
        .pollInterval(Duration.ofMillis(500))
        .untilAsserted(
            () -> {
              Stream.of(local, east).forEach(SoakedPlace::collectGarbage);
              assertConverged(local, east);
              assertConverged(east, local);
            });
    assertThat(overlaps).isEmpty();
    Stream.of(local, east).forEach(place -> place.gateway.requests.clear());
  }

  private void assertConverged(SoakedPlace place, SoakedPlace other) {
    String sharedValue = Base64.getEncoder().encodeToString(shared.getBytes(UTF_8));
    List<ConfigMap> owners = place.owners();
    assertThat(owners)
        .isNotEmpty()
        .noneMatch(ConfigMap::isMarkedForDeletion)
        .allMatch(owner -> owner.hasFinalizer("soak.test/child"));
    Stream<ServiceAccount> wanted =
        Stream.concat(
            unblocked(owners).flatMap(owner -> ownChildren(owner, sharedValue)),
            unblocked(other.owners()).map(owner -> copy(owner, place)));
    assertThat(place.children())
        .map(SoakedOperator::describe)
        .containsExactlyInAnyOrderElementsOf(wanted.map(SoakedOperator::describe).toList());
  }

  private static Stream<ConfigMap> unblocked(List<ConfigMap> owners) {
    return owners.stream()
        .filter(owner -> !owner.getMetadata().getName().equals(SoakedPlace.BLOCKED));
  }

  private static String describe(ServiceAccount child) {
    return child.getMetadata().getName() + "=" + child.getMetadata().getAnnotations().get("value");
  }

  /** Returns how many objects of other people there have been. */
  int assertOthersObjectsUntouched() {
    return local.assertOthersObjectsUntouched() + east.assertOthersObjectsUntouched();
  }

  int sockets() {
    return toEast.connections();
  }

  @Override
  public void close() throws IOException {
    replicas.forEach(App::close);
    toEast.close();
    local.close();
    east.close();
  }
}
