package io.github.kubeinformer.sample;

import static io.github.kubeinformer.sample.DefaultRunTest.get;
import static org.assertj.core.api.Assertions.assertThat;
import static org.awaitility.Awaitility.await;

import io.fabric8.kubernetes.api.model.Container;
import io.fabric8.kubernetes.api.model.HasMetadata;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.rbac.ClusterRole;
import io.fabric8.kubernetes.client.KubernetesClient;
import io.github.kubeinformer.test.EmbeddedCluster;
import io.github.kubeinformer.test.InformerTest;
import java.time.Duration;
import java.util.List;
import java.util.Set;
import java.util.stream.Collectors;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;
import org.springframework.boot.builder.SpringApplicationBuilder;
import org.springframework.context.ConfigurableApplicationContext;
import org.springframework.core.io.FileSystemResource;

/** The manifests on a real API server, and the application with just the rights that they give. */
@InformerTest(
    value = Dns.class,
    realServer = true,
    crds = {
      "classpath:META-INF/fabric8/sites.sample.kubeinformer.github.io-v1.yml",
      "file:drains.yaml"
    },
    properties = "informers.enabled=false")
class DeployedIT {
  private static final String NAME = "informer-sample";

  @Autowired EmbeddedCluster cluster;

  @Test
  void manifestsAreAcceptedAndTheirServiceAccountIsEnough() throws Exception {
    cluster.applyManifest(new FileSystemResource("deploy.yaml"));
    cluster.applyManifest(ServiceDirectoryTest.CART);
    cluster.applyManifest(SiteOperatorTest.SECRET.formatted("first"));
    HasMetadata site = cluster.applyManifest(SiteOperatorTest.SITE).get(0);
    KubernetesClient admin = cluster.client();
    Deployment sample = admin.apps().deployments().inNamespace(NAME).withName(NAME).get();
    Container container = sample.getSpec().getTemplate().getSpec().getContainers().get(0);

    try (ConfigurableApplicationContext app = startAsItsServiceAccount(admin)) {
      await()
          .atMost(Duration.ofMinutes(1))
          .ignoreExceptions()
          .untilAsserted(
              () -> {
                assertThat(
                        List.of(
                            container.getStartupProbe(),
                            container.getLivenessProbe(),
                            container.getReadinessProbe()))
                    .allSatisfy(
                        probe -> assertThat(get(app, probe.getHttpGet().getPath())).contains("UP"));
                assertThat(get(app, "/services/default/cart"))
                    .isEqualTo("[\"192.0.2.1\",\"192.0.2.3\"]");
                assertThat(
                        admin
                            .resources(Site.class)
                            .withName("front")
                            .get()
                            .getStatus()
                            .conditions()
                            .get(0)
                            .getReason())
                    .isEqualTo("ChildNotReady");
              });
      assertThat(get(app, "/hosts")).contains("shop.example");
      assertThat(DefaultRunTest.events(app, "/services/changes").next())
          .startsWith("{\"type\":\"PUT\"");
      assertThat(rules(admin.resourceList(get(app, "/actuator/informers/rbac")).items()))
          .containsExactlyInAnyOrderElementsOf(
              rules(List.of(admin.rbac().clusterRoles().withName(NAME).get())));

      cluster.delete(site);
      await()
          .atMost(Duration.ofMinutes(1))
          .until(() -> admin.resources(Site.class).withName("front").get() == null);
      assertThat(get(app, "/hosts")).isEqualTo("{}");
    }
  }

  private static ConfigurableApplicationContext startAsItsServiceAccount(KubernetesClient admin) {
    String token =
        admin
            .serviceAccounts()
            .inNamespace(NAME)
            .withName(NAME)
            .tokenRequest()
            .getStatus()
            .getToken();
    return new SpringApplicationBuilder(SampleApplication.class)
        .profiles("cluster")
        .properties(
            "server.port=0",
            "server.address=127.0.0.1",
            "informers.client.master-url=" + admin.getMasterUrl(),
            "informers.client.ca-cert-file=" + admin.getConfiguration().getCaCertFile(),
            "informers.client.namespace=" + NAME,
            "informers.client.token=" + token)
        .run();
  }

  /** Returns each verb on each resource that the ClusterRoles among the objects allow. */
  private static Set<String> rules(List<HasMetadata> objects) {
    return objects.stream()
        .filter(ClusterRole.class::isInstance)
        .flatMap(role -> ((ClusterRole) role).getRules().stream())
        .flatMap(
            rule ->
                rule.getResources().stream()
                    .flatMap(
                        resource -> rule.getVerbs().stream().map(verb -> verb + " " + resource)))
        .collect(Collectors.toSet());
  }
}
