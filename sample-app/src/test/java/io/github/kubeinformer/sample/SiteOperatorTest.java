package io.github.kubeinformer.sample;

import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Condition;
import io.fabric8.kubernetes.api.model.ConfigMap;
import io.fabric8.kubernetes.api.model.apps.Deployment;
import io.fabric8.kubernetes.api.model.apps.DeploymentStatusBuilder;
import io.github.kubeinformer.test.EmbeddedCluster;
import io.github.kubeinformer.test.InformerTest;
import java.util.stream.Stream;
import org.junit.jupiter.api.AfterEach;
import org.junit.jupiter.api.Test;
import org.springframework.beans.factory.annotation.Autowired;

/** {@link SiteOperatorIT} runs the same tests on a real server. */
@InformerTest(
    value = {SiteOperator.class, Dns.class},
    crds = "classpath:META-INF/fabric8/sites.sample.kubeinformer.github.io-v1.yml")
class SiteOperatorTest {
  static final String SITE =
      """
      apiVersion: sample.kubeinformer.github.io/v1
      kind: Site
      metadata: {name: front}
      spec: {host: shop.example, page: socks, tlsSecret: tls}
      """;

  static final String SECRET =
      """
      apiVersion: v1
      kind: Secret
      type: kubernetes.io/tls
      metadata: {name: tls}
      stringData: {tls.crt: %s, tls.key: none}
      """;

  @Autowired EmbeddedCluster cluster;
  @Autowired Dns dns;

  @AfterEach
  void nothingIsFailing() {
    cluster.assertNothingFailing();
  }

  private Site site() {
    return cluster.client().resources(Site.class).withName("front").get();
  }

  private String readiness() {
    Condition ready = site().getStatus().conditions().get(0);
    return ready.getStatus() + " " + ready.getReason();
  }

  private Deployment server() {
    return cluster.client().apps().deployments().withName("front-site").get();
  }

  private ConfigMap files() {
    return cluster.client().configMaps().withName("front-site").get();
  }

  private void createSite() {
    cluster.applyManifest(SECRET.formatted("first") + "---\n" + SITE);
  }

  @Test
  void waitsForItsSecretAndThenForItsServer() {
    cluster.applyManifest(SITE);
    assertThat(readiness()).isEqualTo("False WaitingForSecret");
    assertThat(server()).isNull();

    cluster.applyManifest(SECRET.formatted("first"));
    assertThat(readiness()).isEqualTo("False ChildNotReady");

    Deployment server = server();
    server.setStatus(
        new DeploymentStatusBuilder()
            .withObservedGeneration(1L)
            .withReplicas(1)
            .withReadyReplicas(1)
            .withAvailableReplicas(1)
            .withUpdatedReplicas(1)
            .addNewCondition()
            .withType("Available")
            .withStatus("True")
            .endCondition()
            .addNewCondition()
            .withType("Progressing")
            .withStatus("True")
            .withReason("NewReplicaSetAvailable")
            .endCondition()
            .build());
    cluster.apply(server);
    assertThat(readiness()).isEqualTo("True Reconciled");
  }

  @Test
  void newCertificateRestartsTheServerAndANewPageDoesNot() {
    createSite();
    cluster.applyManifest(SITE.replace("socks", "hats"));
    assertThat(files().getData()).containsEntry("index.html", "hats");
    assertThat(server().getMetadata().getGeneration()).isEqualTo(1);

    cluster.applyManifest(SECRET.formatted("second"));
    assertThat(server().getMetadata().getGeneration()).isEqualTo(2);
  }

  @Test
  void childrenArePutBackAndOthersFieldsStay() {
    createSite();
    cluster.delete(files());
    assertThat(files().getData()).containsEntry("index.html", "socks");

    Deployment edited = server();
    edited.getSpec().setReplicas(3);
    edited.getSpec().getTemplate().getSpec().getContainers().get(0).setImage("other");
    cluster.apply(edited);
    assertThat(server().getSpec().getTemplate().getSpec().getContainers().get(0).getImage())
        .contains("nginx");
    assertThat(server().getSpec().getReplicas()).isEqualTo(3);
  }

  @Test
  void deletionWithdrawsTheHostAndTakesTheChildren() {
    createSite();
    assertThat(dns.hosts()).containsEntry("default/front", "shop.example");

    cluster.delete(site());
    assertThat(dns.hosts()).isEmpty();
    assertThat(Stream.of(site(), server(), files())).containsOnlyNulls();
  }
}
