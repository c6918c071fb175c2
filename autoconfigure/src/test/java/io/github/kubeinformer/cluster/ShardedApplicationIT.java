package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.github.kubeinformer.HandlerOptions;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerLeadership;
import io.github.kubeinformer.InformerLeadershipChangedEvent;
import io.github.kubeinformer.InformerReconciler;
import io.github.kubeinformer.ResourceKey;
import io.github.kubeinformer.internal.engine.Engine;
import io.github.kubeinformer.internal.engine.Inspection;
import io.github.kubeinformer.testing.App;
import io.github.kubeinformer.testing.RealCluster;
import io.github.kubeinformer.testing.SideBySide;
import io.github.kubeinformer.testing.Waits;
import io.github.kubeinformer.testing.WebApp;
import io.micrometer.core.instrument.Gauge;
import io.micrometer.core.instrument.MeterRegistry;
import java.time.Duration;
import java.util.ArrayList;
import java.util.List;
import java.util.Objects;
import java.util.Set;
import java.util.concurrent.ConcurrentHashMap;
import java.util.concurrent.CopyOnWriteArrayList;
import java.util.stream.IntStream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.context.event.EventListener;

/** What an application with sharded work sees and shows. */
@SideBySide
class ShardedApplicationIT {
  @RegisterExtension static final RealCluster CLUSTER = RealCluster.shared();

  private final String ns = CLUSTER.namespace();

  static class Work {
    final Set<ResourceKey> done = ConcurrentHashMap.newKeySet();
    final List<String> changes = new CopyOnWriteArrayList<>();

    @InformerReconciler(sharded = true)
    void reconcile(ConfigMap object) {
      done.add(ResourceKey.of(object));
    }

    @EventListener
    void changed(InformerLeadershipChangedEvent event) {
      changes.add(event.isLeader() + " " + event.ownedShards());
    }
  }

  private List<String> settings(String user) {
    List<String> settings = new ArrayList<>(CLUSTER.connection(CLUSTER.port(), user, ns));
    settings.addAll(
        List.of(
            "spring.application.name=shop",
            "informers.watch.configmaps=",
            "informers.sharding.shards=4",
            "informers.leader-election.retry-period=500ms",
            "informers.leader-election.lease-duration=60s",
            "informers.leader-election.renew-deadline=50s",
            "management.endpoints.web.exposure.include=informers,health"));
    return settings;
  }

  @Test
  void generatedRolesAreEnoughAndUnownedShardsShowUntilTheyAreGranted() throws Exception {
    String user = CLUSTER.user();
    CLUSTER.grant(user, ns, "configmaps", "list", "watch");
    CLUSTER.put(ns, "a", "1");
    try (WebApp web = new WebApp(settings(user), List.of(Work.class))) {
      Gauge unowned =
          Waits.within(Duration.ofMinutes(1))
              .until(
                  () ->
                      web.context
                          .getBean(MeterRegistry.class)
                          .find("informer.shards.unowned")
                          .gauge(),
                  Objects::nonNull);
      eventually(
          () ->
              assertThat(web.get("/actuator/health/informers").body())
                  .contains(
                      "\"shards\":{\"owned\":0,\"unowned\":4,\"problem\":\"May not use Lease",
                      "\"status\":\"UP\""));
      assertThat(unowned.value()).isEqualTo(4);

      CLUSTER.admin.resourceList(web.get("/actuator/informers/rbac").body()).create();

      eventually(
          () ->
              assertThat(web.get("/actuator/informers").body())
                  .contains("\"shards\":{\"count\":4,\"owned\":4,\"unowned\":0}")
                  .doesNotContain("\"lease\""));
      eventually(() -> assertThat(web.context.getBean(Work.class).done).hasSize(1));
      assertThat(unowned.value()).isZero();
    }
  }

  @Test
  void otherCodeIsToldWhoseTurnItIs() {
    try (App one = new App(settings("admin")).with(Work.class)) {
      InformerLeadership standing = one.getBean(InformerLeadership.class);
      Work work = one.getBean(Work.class);
      eventually(() -> assertThat(work.changes).containsExactly("false 4"));
      assertThat(CLUSTER.admin.leases().inNamespace(ns).withName("shop").get())
          .as("nobody has asked")
          .isNull();

      assertThat(standing.isLeader()).isTrue();
      eventually(() -> assertThat(work.changes).containsExactly("false 4", "true 4"));

      try (App other = new App(settings("admin")).with(Work.class)) {
        Work others = other.getBean(Work.class);
        eventually(() -> assertThat(others.changes).last().isEqualTo("false 2"));
        List<ResourceKey> keys =
            IntStream.range(0, 20)
                .mapToObj(i -> ResourceKey.of(CLUSTER.put(ns, "item-" + i, "1")))
                .toList();
        eventually(() -> assertThat(work.done.size() + others.done.size()).isEqualTo(20));

        assertThat(work.changes).last().isEqualTo("true 2");
        assertThat(keys)
            .allSatisfy(
                key -> {
                  assertThat(standing.owns(key)).isEqualTo(work.done.contains(key));
                  assertThat(other.getBean(InformerLeadership.class).owns(key))
                      .isNotEqualTo(standing.owns(key));
                  assertThat(one.informer("configmaps").requestReconcile(key))
                      .isEqualTo(standing.owns(key));
                });
      }
      eventually(() -> assertThat(work.done).hasSize(20));
    }
  }

  @Test
  void shardedIsRefusedWhereItCannotWork() {
    try (App app = App.start(settings("admin"))) {
      Informer<ConfigMap> informer = app.informer("configmaps");
      HandlerOptions sharded = HandlerOptions.defaults().sharded();

      assertThatThrownBy(() -> informer.subscribeAll(sharded, all -> {}))
          .hasMessageContaining("cannot be sharded");
    }
  }

  @Test
  void shardedReplacesLeaderOnlyOnAHandlerAsOnAReconciler() {
    try (App app = App.start(settings("admin"))) {
      app.informer("configmaps")
          .subscribe(HandlerOptions.defaults().sharded().leaderOnly(), event -> {});

      Inspection inspection = new Inspection(app.getBean(Engine.class));
      assertThat(inspection.shards()).isPresent();
      assertThat(inspection.lease()).isEmpty();
    }
  }
}
