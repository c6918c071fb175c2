package io.github.kubeinformer.cluster;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.ServiceAccount;
import io.fabric8.kubernetes.api.model.ServiceAccountBuilder;
import io.fabric8.kubernetes.client.dsl.Resource;
import io.github.kubeinformer.testing.Gateway;
import io.github.kubeinformer.testing.RealCluster;
import io.github.kubeinformer.testing.Samples;
import java.util.ArrayDeque;
import java.util.Deque;
import java.util.List;
import java.util.Optional;
import java.util.Random;

/**
 * The namespace of a {@link SoakedOperator} in one cluster, with its owners and with other people's
 * objects that look like children.
 */
final class SoakedPlace implements AutoCloseable {
  /** An owner whose first child's name somebody else has taken. */
  static final String BLOCKED = "o0";

  private static final String FOREIGN = "foreign-";

  final RealCluster cluster;
  final String namespace;
  final Gateway gateway;

  private final ServiceAccount squatter;
  private final Deque<ServiceAccount> lookalikes = new ArrayDeque<>();
  private int planted;

  SoakedPlace(RealCluster cluster) throws Exception {
    this.cluster = cluster;
    namespace = cluster.namespace();
    gateway = new Gateway(cluster);
    squatter = cluster.admin.resource(Samples.account(namespace, BLOCKED)).create();
  }

  List<ConfigMap> owners() {
    return cluster.admin.configMaps().inNamespace(namespace).list().getItems();
  }

  List<ServiceAccount> children() {
    return cluster.admin.serviceAccounts().inNamespace(namespace).list().getItems().stream()
        .filter(account -> !account.getMetadata().getName().matches(FOREIGN + ".*|" + BLOCKED))
        .toList();
  }

  /** Does the work of Kubernetes' garbage collector, which does not run here. */
  void collectGarbage() {
    List<ServiceAccount> children = children();
    List<String> living = owners().stream().map(owner -> owner.getMetadata().getUid()).toList();
    for (ServiceAccount child : children) {
      if (child.getMetadata().getOwnerReferences().stream()
          .anyMatch(owner -> !living.contains(owner.getUid()))) {
        cluster.admin.resource(child).delete();
      }
    }
  }

  void changeAnOwner(Random random) {
    Resource<ConfigMap> owner =
        cluster.admin.resource(
            Samples.configMap(namespace, "o" + random.nextInt(40), "v" + random.nextInt(1000)));
    if (random.nextInt(4) == 0) {
      // Not before it has its finalizer, which the server might then pass over.
      Optional.ofNullable(owner.get())
          .filter(live -> !live.getFinalizers().isEmpty())
          .ifPresent(live -> owner.delete());
    } else {
      owner.forceConflicts().serverSideApply();
    }
  }

  /**
   * Copies some children as a replicator does, with their labels and annotations, and gives their
   * owners further children as another controller does.
   */
  void plantLookalikes(Random random) {
    List<ServiceAccount> children = children();
    for (int i = 0; i < Math.min(6, children.size()); i++) {
      var model = children.get(random.nextInt(children.size())).getMetadata();
      var lookalike =
          new ServiceAccountBuilder()
              .withNewMetadata()
              .withNamespace(namespace)
              .withName(FOREIGN + planted++)
              .withLabels(model.getLabels());
      if (i % 2 == 0) {
        lookalike.withAnnotations(model.getAnnotations());
      } else {
        lookalike.withOwnerReferences(model.getOwnerReferences());
      }
      lookalikes.add(cluster.admin.resource(lookalike.endMetadata().build()).create());
    }
    while (lookalikes.size() > 60) {
      assertUntouched(lookalikes.element());
      cluster.admin.resource(lookalikes.remove()).delete();
    }
  }

  /** Returns how many objects of other people there have been. */
  int assertOthersObjectsUntouched() {
    assertUntouched(squatter);
    lookalikes.forEach(this::assertUntouched);
    return planted + 1;
  }

  private void assertUntouched(ServiceAccount foreign) {
    assertThat(cluster.admin.resource(foreign).get()).isEqualTo(foreign);
  }

  @Override
  public void close() {
    gateway.close();
  }
}
