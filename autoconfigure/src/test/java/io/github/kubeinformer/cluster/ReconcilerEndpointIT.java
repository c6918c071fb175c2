package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.Secret;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerFinalizer;
import io.github.kubeinformer.InformerReconciler;
import io.github.kubeinformer.InformerState;
import io.github.kubeinformer.Reconciliation;
import io.github.kubeinformer.testing.Gateway;
import io.github.kubeinformer.testing.RealCluster;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.SideBySide;
import io.github.kubeinformer.testing.Site;
import io.github.kubeinformer.testing.Waits;
import io.github.kubeinformer.testing.WebApp;
import io.github.kubeinformer.testing.Wire;
import io.micrometer.core.instrument.MeterRegistry;
import io.micrometer.observation.ObservationRegistry;
import java.time.Duration;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

/** An annotated operator with no rights, as its administrator sees it. */
@SideBySide
class ReconcilerEndpointIT {

  @RegisterExtension static final RealCluster CLUSTER = RealCluster.shared();

  record Sites(Informer<Secret> secrets, ObservationRegistry observations) {
    @InformerReconciler(concurrency = "${workers}", timeout = "${limit:1m}")
    void reconcile(Site site, Reconciliation run) {
      secrets.get(site.getMetadata().getNamespace(), "tls");
      run.apply(OperatorCase.childOf(site));
      run.prune(ConfigMap.class);
      site.setStatus(
          new Site.State(
              observations
                  .getCurrentObservation()
                  .getContextView()
                  .getHighCardinalityKeyValue("key")
                  .getValue(),
              "Running"));
      run.updateStatus(site);
      run.againAfter(Duration.ofHours(1));
    }

    @InformerFinalizer("sites.test/dns")
    void cleanUp(Site site) {}
  }

  @Test
  void itExplainsItself() throws Exception {
    String ns = CLUSTER.namespace();
    Site.install(CLUSTER);
    Site site = CLUSTER.put(Site.of(ns, "a", "private"));
    try (WebApp app =
        new WebApp(
            CLUSTER.connection(CLUSTER.port(), CLUSTER.user(), ns),
            List.of(Sites.class),
            "workers=2",
            "spring.application.name=shop",
            "management.endpoints.web.exposure.include=informers",
            "informers.watch.sites.type=" + Site.class.getName(),
            "informers.watch.secrets=",
            "informers.watch.configmaps=")) {
      String path = "/actuator/informers/sites/" + ns + "/a";
      Waits.within(Duration.ofMinutes(2))
          .pollInterval(Duration.ofSeconds(1))
          .untilAsserted(
              () -> {
                CLUSTER
                    .admin
                    .resourceList(app.get("/actuator/informers/rbac").body())
                    .serverSideApply();
                assertThat(app.get(path).body()).contains("succeeded");
              });
      assertThat(CLUSTER.admin.resource(site).get().getStatus().seen())
          .as("the span's key")
          .isEqualTo(ns + "/a");

      CLUSTER.put(Samples.secret(ns, "tls", "key", "private"));
      eventually(
          () ->
              assertThat(app.get(path).body())
                  .startsWith(
                      Wire.json(
                          "{'reconcilers':[{'name':'reconcilerEndpointIT.Sites.reconcile','cause':'Secret"
                              + " %1$s/tls appeared','outcome':'succeeded','dependsOn':['secrets:"
                              + " %1$s/tls','configmaps: %1$s/a','configmaps: by index"
                              + " owner'],'next':'a run in PT59M",
                          ns)));
      assertThat(app.get(path + "b").statusCode()).isEqualTo(404);
      assertThat(app.get(path).body() + app.get("/actuator/informers").body())
          .doesNotContain("private");

      CLUSTER.admin.resource(site).delete();
      eventually(() -> assertThat(CLUSTER.admin.resource(site).get()).isNull());
      assertThat(app.context.getBean(MeterRegistry.class).get("informer.handler.calls").timers())
          .extracting(timer -> timer.getId().getTag("type"))
          .contains("RECONCILE", "FINALIZE");
    }
  }

  record Pruning(Informer<Secret> secrets) {
    @InformerReconciler(leaderOnly = false)
    void reconcile(Site site, Reconciliation run) {
      secrets.list();
      OperatorCase.applyWords(site, run);
    }
  }

  @Test
  void heldBackPruneShowsInTheHealthDetailsAndTheExplanation() throws Exception {
    String ns = CLUSTER.namespace();
    Site.install(CLUSTER);
    CLUSTER.put(Site.of(ns, "a", "child"));
    try (Gateway gateway = new Gateway(CLUSTER);
        WebApp app =
            new WebApp(
                gateway.connection(ns),
                List.of(Pruning.class),
                "management.endpoints.web.exposure.include=informers,health",
                "informers.longest-watch=5s",
                "informers.watch.sites.type=" + Site.class.getName(),
                "informers.watch.secrets=",
                "informers.watch.configmaps=")) {
      eventually(() -> assertThat(CLUSTER.versions(ns)).hasSize(1));
      gateway.treat("/secrets", Gateway.Treatment.FORBID);
      Waits.awaitState(app.context.getBean("secrets", Informer.class), InformerState.STALE);

      CLUSTER.put(Site.of(ns, "a", ""));

      String why = "Informer 'secrets' is stale";
      eventually(() -> assertThat(app.get("/actuator/health").body()).contains("heldBack", why));
      assertThat(app.get("/actuator/informers/sites/" + ns + "/a").body())
          .contains("held back", why);
      gateway.heal();
      eventually(() -> assertThat(CLUSTER.versions(ns)).isEmpty());
      eventually(() -> assertThat(app.get("/actuator/health").body()).doesNotContain("heldBack"));
    }
  }
}
