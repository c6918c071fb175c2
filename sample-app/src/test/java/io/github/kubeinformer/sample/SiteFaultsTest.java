package io.github.kubeinformer.sample;

import static io.github.kubeinformer.sample.SiteOperatorTest.SECRET;
import static io.github.kubeinformer.sample.SiteOperatorTest.SITE;
import static org.assertj.core.api.Assertions.assertThat;

import io.fabric8.kubernetes.api.model.Condition;
import io.github.kubeinformer.test.EmbeddedCluster;
import io.github.kubeinformer.test.FaultTest;
import io.github.kubeinformer.test.InformerTest;
import org.springframework.beans.factory.annotation.Autowired;

/**
 * The operator gets through every fault with the roles that it is deployed with. {@link
 * SiteFaultsIT} runs this on a real server.
 */
@InformerTest(
    value = {SiteOperator.class, Dns.class},
    crds = "classpath:META-INF/fabric8/sites.sample.kubeinformer.github.io-v1.yml",
    roles = "file:deploy.yaml")
class SiteFaultsTest {
  @FaultTest
  void publishesASiteAndWithdrawsIt(@Autowired EmbeddedCluster cluster, @Autowired Dns dns) {
    cluster.applyManifest(SITE + "---\n" + SECRET.formatted("first"));
    Site site = cluster.client().resources(Site.class).withName("front").require();
    assertThat(site.getStatus().conditions())
        .extracting(Condition::getReason)
        .containsExactly("ChildNotReady");
    assertThat(cluster.client().configMaps().withName("front-site").require().getData())
        .containsEntry("index.html", "socks");
    assertThat(dns.hosts()).containsEntry("default/front", "shop.example");

    cluster.delete(site);
    assertThat(dns.hosts()).isEmpty();
  }
}
