package io.github.kubeinformer.cluster;

import static io.github.kubeinformer.testing.Waits.eventually;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.GenericKubernetesResource;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.OwnerReference;
import io.fabric8.kubernetes.api.model.PartialObjectMetadata;
import io.fabric8.kubernetes.api.model.ServiceAccount;
import io.github.kubeinformer.Informer;
import io.github.kubeinformer.InformerReconciler;
import io.github.kubeinformer.Reconciliation;
import io.github.kubeinformer.testing.RealCluster;
import io.github.kubeinformer.testing.Samples;
import io.github.kubeinformer.testing.SideBySide;
import io.github.kubeinformer.testing.WebApp;
import java.io.IOException;
import java.util.List;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.extension.RegisterExtension;
import org.springframework.beans.factory.annotation.Autowired;

/** The generated roles on a server that asks for rights over owners, as OpenShift's does. */
@SideBySide
class GeneratedRolesIT {

  @RegisterExtension static final RealCluster CLUSTER = RealCluster.second();

  private final String ns = CLUSTER.namespace();
  private final String group = ns + ".test";
  private final String user = CLUSTER.user();

  static class Tenants {
    @InformerReconciler(value = "tenants", leaderOnly = false)
    void reconcile(GenericKubernetesResource tenant, Reconciliation run) {
      run.apply(Samples.configMap(null, "child", ""));
    }
  }

  static class Janitor {
    @Autowired Informer<ConfigMap> configMaps;
    @Autowired Informer<PartialObjectMetadata> secrets;

    @InformerReconciler(leaderOnly = false)
    void reconcile(ServiceAccount account, Reconciliation run) {
      configMaps.list().forEach(it -> run.edit(it, copy -> copy.getData().put("value", "new")));
      secrets.list().forEach(run::delete);
    }
  }

  private WebApp start(String version) {
    return new WebApp(
        CLUSTER.connection(CLUSTER.port(), user, ns),
        List.of(Tenants.class),
        "management.endpoints.web.exposure.include=informers",
        "informers.watch.tenants.resource=tenants." + version + "." + group,
        "informers.watch.configmaps=");
  }

  private static String rolesOf(WebApp app) throws IOException, InterruptedException {
    return app.get("/actuator/informers/rbac").body();
  }

  private void applyRolesUntilOwnerIsAt(String version, WebApp app) {
    eventually(
        () -> {
          CLUSTER.admin.resourceList(rolesOf(app)).serverSideApply();
          assertThat(CLUSTER.admin.configMaps().inNamespace(ns).list().getItems())
              .flatMap(child -> child.getMetadata().getOwnerReferences())
              .map(OwnerReference::getApiVersion)
              .containsExactly(group + "/" + version);
        });
  }

  @Test
  void theyCoverANewVersionOfTheOwnerAndOutlastARestart() throws Exception {
    HasMetadata tenant = Samples.generic(group + "/v1", "Tenant", ns, "t");
    CLUSTER.install(Samples.crd("Tenant", group, "v1", "v2"), tenant);
    try (WebApp app = start("v1")) {
      applyRolesUntilOwnerIsAt("v1", app);
      assertThat(rolesOf(app)).doesNotContain("delete");
    }
    try (WebApp app = start("v2")) {
      applyRolesUntilOwnerIsAt("v2", app);
    }
    CLUSTER.admin.resource(tenant).delete();

    try (WebApp app = start("v2")) {
      assertThat(rolesOf(app))
          .contains("create", "patch", "delete", "tenants/finalizers")
          .doesNotContain("status");
    }
  }

  @Test
  void theyCoverAnEditAndADeletionAndNoMore() throws Exception {
    CLUSTER.put(ns, "edited", "old");
    CLUSTER.put(Samples.secret(ns, "deleted", "value", ""));
    CLUSTER.put(Samples.account(ns, "a"));
    try (WebApp app =
        new WebApp(
            CLUSTER.connection(CLUSTER.port(), user, ns),
            List.of(Janitor.class),
            "management.endpoints.web.exposure.include=informers",
            "informers.watch.serviceaccounts=",
            "informers.watch.configmaps=",
            "informers.watch.secrets.metadata-only=true")) {
      eventually(
          () -> {
            CLUSTER.admin.resourceList(rolesOf(app)).serverSideApply();
            assertThat(CLUSTER.admin.secrets().inNamespace(ns).list().getItems()).isEmpty();
            assertThat(
                    CLUSTER.admin.configMaps().inNamespace(ns).withName("edited").get().getData())
                .containsValue("new");
          });
      // By now it holds these rights, and must not drop them.
      CLUSTER.admin.resourceList(rolesOf(app)).serverSideApply();
      assertThat(
              CLUSTER.admin.rbac().roles().inNamespace(ns).list().getItems().stream()
                  .flatMap(role -> role.getRules().stream())
                  .flatMap(
                      rule ->
                          rule.getResources().stream()
                              .flatMap(
                                  resource ->
                                      rule.getVerbs().stream().map(verb -> verb + " " + resource))))
          .filteredOn(right -> !right.matches("(list|watch) .*"))
          .containsOnly("get configmaps", "patch configmaps", "get secrets", "delete secrets");
    }
  }
}
