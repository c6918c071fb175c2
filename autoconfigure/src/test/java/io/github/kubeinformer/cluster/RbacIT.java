package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.awaitProblem;
import static io.github.kubeinformer.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.fabric8.kubernetes.client.dsl.FieldValidateable;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerHandler;
import io.github.kubeinformer.testing.RealCluster;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.SideBySide;
import io.github.kubeinformer.testing.WebApp;
import io.github.kubeinformer.testing.Widget;
import java.time.ZonedDateTime;
import java.util.List;
import java.util.Map;
import java.util.concurrent.Semaphore;
import java.util.stream.Stream;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;

@SideBySide
class RbacIT {
  @RegisterExtension static final RealCluster CLUSTER = RealCluster.shared();

  static class Leader {
    final Semaphore calls = new Semaphore(0);

    @InformerHandler(value = "configmaps", leaderOnly = true)
    void lead(List<ConfigMap> all) {
      calls.release();
    }
  }

  @Test
  void rolesAskedForWhileRefusedLetEverythingSyncAndLead() throws Exception {
    String own = CLUSTER.namespace();
    String other = CLUSTER.namespace(Map.of("tenant", ""));
    CLUSTER.install(Samples.crd("Widget", "acme.test", "v1"), Widget.of(own, "w", 1));
    List<String> connection = CLUSTER.connection(CLUSTER.port(), CLUSTER.user(), own);
    try (WebApp app =
        new WebApp(
            connection,
            List.of(Leader.class),
            "spring.application.name=shop",
            "management.endpoints.web.exposure.include=health,informers",
            "informers.watch.configmaps.namespaces=" + own + "," + other,
            "informers.watch.secrets.field-selector=metadata.name=only",
            "informers.watch.deployments.all-namespaces=true",
            "informers.watch.serviceaccounts.namespace-selector=tenant",
            "informers.watch.nodes.metadata-only=true",
            "informers.watch.widgets.resource=Widget.acme.test")) {
      Stream.of("configmaps", "secrets", "deployments", "serviceaccounts", "nodes", "widgets")
          .forEach(name -> awaitProblem(app.context.getBean(name, Informer.class), "May not list"));
      assertThat(app.get("/actuator/informers").body())
          .contains("\"problem\":{\"stage\":\"LIST\"", "Grant list and watch");

      CLUSTER
          .admin
          .resourceList(app.get("/actuator/informers/rbac").body())
          .fieldValidation(FieldValidateable.Validation.STRICT)
          .create();

      eventually(() -> assertThat(app.probe("readiness")).isEqualTo(200));
      eventually(
          () ->
              assertThat(app.context.getBean(Leader.class).calls.availablePermits()).isPositive());
      ZonedDateTime led = ZonedDateTime.now();
      eventually(
          () ->
              assertThat(
                      CLUSTER
                          .admin
                          .leases()
                          .inNamespace(own)
                          .withName("shop")
                          .get()
                          .getSpec()
                          .getRenewTime())
                  .isAfter(led));
      assertThat(app.get("/actuator/informers").body())
          .doesNotContain("STALE", "SYNCING")
          .contains("\"leading\":true");
      KubernetesClient client = app.context.getBean(KubernetesClient.class);
      assertThat(
              List.<Runnable>of(
                  () -> client.secrets().list(),
                  () -> client.configMaps().inAnyNamespace().list(),
                  () -> client.leases().withName("other").get()))
          .allSatisfy(beyond -> assertThatThrownBy(beyond::run).hasMessageContaining("forbidden"));
    }
  }

  @Test
  void leaseThatIsRefusedShowsInTheEndpointUntilItIsGranted() throws Exception {
    String own = CLUSTER.namespace();
    String user = CLUSTER.user();
    CLUSTER.grant(user, own, "configmaps", "list", "watch");
    try (WebApp app =
        new WebApp(
            CLUSTER.connection(CLUSTER.port(), user, own),
            List.of(Leader.class),
            "spring.application.name=shop",
            "management.endpoints.web.exposure.include=informers",
            "informers.watch.configmaps=")) {
      eventually(
          () ->
              assertThat(app.get("/actuator/informers").body())
                  .contains("\"error\":\"May not use Lease"));
      CLUSTER.admin.resourceList(app.get("/actuator/informers/rbac").body()).create();
      eventually(
          () -> assertThat(app.get("/actuator/informers").body()).contains("\"leading\":true}"));
    }
  }
}
